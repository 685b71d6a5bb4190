// The script of the stepper and of the comparison.

import { following } from "./following.js";
import { panelWith } from "./panel.js";
import { playing, runningTo, steppingKeys, toolbarState } from "./toolbar.js";
import { fullScreen, panning, partsByKeyboard, zooming } from "./stage.js";

export default panelWith(steppingKeys, toolbarState, playing, runningTo, zooming, panning, partsByKeyboard, fullScreen, following);

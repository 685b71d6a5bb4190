// The script of a panel that needs nothing of its own.

import { panelWith } from "./panel.js";

export default panelWith();

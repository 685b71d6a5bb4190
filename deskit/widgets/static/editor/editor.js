// The editor's script. Python holds the drawing. These modules show it, and say what the user did to it.

import { panelWith } from "../panel.js";
import { Board } from "./board.js";
import { completing } from "./completion.js";
import { downloading, followingInTheSource, showingInner, wholeScreen } from "./frame.js";
import { keeping } from "./keeping.js";
import { drawingKeys } from "./keys.js";
import { pointing } from "./pointer.js";
import { typing } from "./typing.js";

function drawing(parts) {
  const board = new Board(parts);
  pointing(board, parts);
  drawingKeys(board, parts);
  return board;
}

// Completion comes before typing, since it takes Enter and Escape while its list is open.
export default panelWith(drawing, completing, typing, keeping, showingInner, downloading, followingInTheSource, wholeScreen);

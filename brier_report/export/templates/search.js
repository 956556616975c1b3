"use strict";
// Text as every search box compares it: in any letter case or width, and without the marks that set its direction.
const folded = (text) => text.normalize("NFKC").toLowerCase().replaceAll("\u200e", "");

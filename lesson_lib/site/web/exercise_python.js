// The Python of exercises and practice. The figures have another, so stopping this one is safe.

import { Python } from "./python.js";

export const python = new Python("lesson_lib.site.exercise_runner");

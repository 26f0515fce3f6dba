// Reads JSON Lines. A last line that is torn is left out.
import { readFileSync } from 'node:fs';

export const linesOf = (file) => readFileSync(file, 'utf8').split('\n').slice(0, -1);
export const recordsOf = (file) => linesOf(file).map((line) => JSON.parse(line));

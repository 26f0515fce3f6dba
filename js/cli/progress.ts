// One line on stderr that is redrawn as the work goes on, and only on a terminal.
import { write } from '../stdio.js';
import { isTerminal } from './terminal.js';

const REDRAW_MS = 100;
const ERASE = '\r\x1b[K';

export class Progress {
  readonly #isShown: boolean = isTerminal(2);
  #due = 0;

  show(text: () => string): void {
    if (!this.#isShown || performance.now() < this.#due) return;
    this.#due = performance.now() + REDRAW_MS;
    write(2, ERASE + text());
  }

  end(): void {
    if (this.#isShown) write(2, ERASE);
  }
}

// Apart from the events, so that a measure of memory can leave the addon unloaded.
import { createGuard } from '../dist/index.js';

export const guardIn = ({ root, home }, policy) => createGuard({ root, home, ...policy });

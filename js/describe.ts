// Effects and findings in words, for the command line and for failed assertions.
import type { Effect, Finding } from '../index.js';

/** Controls, line separators and the marks that reorder text. */
const UNPRINTABLE = /[\p{Cc}\p{Zl}\p{Zp}\p{Bidi_Control}]/gu;

/** One line that a terminal shows and does not act on. The escapes are JSON's, so JSON stays valid. */
export function printable(text: string): string {
  return text.replace(UNPRINTABLE, (mark) =>
    mark === '\n' ? '\\n' : `\\u${mark.charCodeAt(0).toString(16).padStart(4, '0')}`,
  );
}

function subjectOf(effect: Effect): string {
  switch (effect.kind) {
    case 'run':
      return effect.command.map((word) => (/^\S+$/.test(word) ? word : JSON.stringify(word))).join(' ');
    case 'connect':
      return effect.host;
    case 'variable':
    case 'operation':
      return effect.name;
    case 'unknown':
      return effect.why;
    case 'credential':
      return '';
    default: {
      const notes = [
        effect.kind === 'read' && effect.exposure,
        effect.recursive && 'recursive',
        effect.remote && 'remote',
      ];
      const note = notes.filter(Boolean).join(', ');
      return [effect.path, effect.resolved && `-> ${effect.resolved}`, note && `(${note})`].filter(Boolean).join(' ');
    }
  }
}

export function describeEffect(effect: Effect): string {
  return printable(`${effect.kind.padEnd(9)} ${subjectOf(effect)}`.trimEnd());
}

export function describeFinding({ decision, rule, reason }: Finding): string {
  return printable(`${decision} ${rule}: ${reason}`);
}

/** A heading over indented lines, or nothing if there are none. */
export function section(heading: string, lines: readonly string[]): string[] {
  return lines.length > 0 ? ['', heading, ...lines.map((line) => `  ${line}`)] : [];
}

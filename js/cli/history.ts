// The tool calls in transcripts and audit logs, read a line at a time.
import { createReadStream, readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import type { AuditRecord, Decision } from '../../index.js';

export interface PastCall {
  tool: string;
  input: Record<string, unknown>;
  id: string | undefined;
  session: string | undefined;
  cwd: string | undefined;
  role?: string | undefined;
  /** Whether the log left out a part of the command, such as a heredoc's body. */
  isPartial?: boolean;
  /** What the log says was decided, when the disk and the session were as they were then. */
  logged?: { decision: Decision; rule: string | undefined } | undefined;
}

interface TranscriptLine {
  sessionId?: string;
  /** The SDK's own messages spell it so. */
  session_id?: string;
  cwd?: string;
  message?: { content?: string | ({ type?: string; id?: string; name: string; input: never } | null)[] };
}

const AUDIT_FORMAT = 1;
const LEFT_OUT = /^(# )?\[\d+ bytes\]$/m;

/** A file stands for itself, and a folder for the JSON Lines files under it. */
export function filesAt(path: string): string[] {
  if (!statSync(path).isDirectory()) return [path];
  const entries = readdirSync(path, { withFileTypes: true });
  const inside = (isWanted: (entry: (typeof entries)[number]) => boolean): string[] =>
    entries.filter(isWanted).map((entry) => join(path, entry.name));
  // Files first: a session's own transcript knows its root better than those of its subagents do.
  const files = inside((entry) => entry.isFile() && entry.name.endsWith('.jsonl'));
  return [
    ...files.sort(),
    ...inside((entry) => entry.isDirectory())
      .sort()
      .flatMap(filesAt),
  ];
}

/** Only a line feed ends a line: `readline` also splits at characters that JSON may hold as they are. */
export async function* linesOf(file: string): AsyncGenerator<string> {
  let unfinished = '';
  for await (const chunk of createReadStream(file, 'utf8')) {
    const lines = (chunk as string).split('\n');
    lines[0] = unfinished + lines[0];
    unfinished = lines.pop() ?? '';
    yield* lines;
  }
  yield unfinished;
}

function loggedCalls(record: AuditRecord): PastCall[] {
  const { v, tool, toolUseId, session, cwd, user, verdict, rule } = record;
  if (v > AUDIT_FORMAT) throw new Error(`an audit log has format ${v}, which needs a newer hookwall`);
  if (tool === undefined || verdict === undefined) return [];
  const input = record.input as PastCall['input'];
  const isPartial = LEFT_OUT.test(String(input?.command));
  return [
    { tool, input, id: toolUseId, session, cwd, role: user?.role, isPartial, logged: { decision: verdict, rule } },
  ];
}

function transcribedCalls({ sessionId, session_id, cwd, message }: TranscriptLine): PastCall[] {
  const blocks = Array.isArray(message?.content) ? message.content : [];
  return blocks.flatMap((block) =>
    block?.type === 'tool_use'
      ? { tool: block.name, input: block.input, id: block.id, session: sessionId ?? session_id, cwd }
      : [],
  );
}

function isWellFormed({ tool, input, cwd = '' }: PastCall): boolean {
  return typeof tool === 'string' && typeof input === 'object' && input !== null && typeof cwd === 'string';
}

/** Nothing if the line is torn or otherwise unreadable. */
export function callsIn(line: string): PastCall[] | undefined {
  let record: unknown;
  try {
    // Trimming takes off a carriage return and a byte order mark.
    record = JSON.parse(line.trim() || '{}');
  } catch {
    return undefined;
  }
  if (typeof record !== 'object' || record === null) return undefined;
  const calls = 'writer' in record ? loggedCalls(record as AuditRecord) : transcribedCalls(record);
  return calls.every(isWellFormed) ? calls : undefined;
}

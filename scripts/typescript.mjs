// JSON Schema to TypeScript, for the part of JSON Schema that the Rust types use.
// A schema may say more with `tsType`, `tsAlso`, `tsRequired` and `tsEvent`.

const comment = (text) => (text ? `/** ${text.replaceAll('*/', '*\\/').replaceAll('\n', '\n * ')} */\n` : '');
const literal = (value) => (typeof value === 'string' ? `'${value}'` : String(value));
const union = (types) => [...new Set(types.filter((type) => type !== 'null'))].join(' | ');

/** Set while a type is declared that users write, which may be `as const` and hold `undefined`. */
let isWritten = false;

function objectOf({ properties, required = [], additionalProperties }) {
  if (!properties) return additionalProperties ? `Record<string, ${typeOf(additionalProperties)}>` : '';
  const member = ([name, schema]) => {
    const optional = required.includes(name) || schema.tsRequired ? '' : '?';
    return `${comment(schema.description)}${/^[\w$]+$/.test(name) ? name : literal(name)}${optional}: ${typeOf(schema)}${optional && isWritten ? ' | undefined' : ''};`;
  };
  return `{\n${Object.entries(properties).map(member).join('\n')}\n}`;
}

function typeOf(schema) {
  if (schema.tsType) return schema.tsType;
  if (schema.type === 'null') return 'null';
  if ('const' in Object(schema)) return literal(schema.const);
  if (schema.enum) return union(schema.enum.map(literal));
  const choices = schema.oneOf ?? schema.anyOf;
  const plain = (type) =>
    ({
      integer: 'number',
      array: `${isWritten ? 'readonly ' : ''}(${typeOf(schema.items ?? true)})[]`,
      object: objectOf(schema),
    })[type] ?? type;
  const parts = [
    schema.$ref?.split('/').pop(),
    ...(schema.allOf ?? []).map(typeOf),
    schema.type && union([schema.type].flat().map(plain)),
    choices && union([...choices.map(typeOf), ...(schema.tsAlso ? [schema.tsAlso] : [])]),
  ].filter(Boolean);
  return parts.length > 1 ? parts.map((part) => `(${part})`).join(' & ') : (parts[0] ?? 'unknown');
}

function declare(name, schema, inputs) {
  isWritten = inputs.includes(name) && !/Inputs?$|^BatchedCall$/.test(name);
  const type = typeOf(schema);
  const generic = /\bTool[;>]/.test(type) ? '<Tool extends string = string>' : '';
  const isInterface = schema.properties && !schema.oneOf && !schema.anyOf;
  return `${comment(schema.description)}export ${isInterface ? `interface ${name}${generic} ${type}` : `type ${name}${generic} = ${type};`}\n`;
}

/** One Rust struct may serve several events, which get a type each. */
function eventsOf(schema, base) {
  return schema.tsEvent.split(' ').map((event) => {
    const properties = {
      hook_event_name: { const: event, tsRequired: true },
      ...base.properties,
      ...schema.properties,
    };
    return [`${event}HookInput`, { ...schema, properties, required: [...base.required, ...(schema.required ?? [])] }];
  });
}

export function declarations({ BaseHookInput, ...types }, inputs, rules) {
  const named = Object.entries(types).flatMap(([name, schema]) =>
    schema.tsEvent ? eventsOf(schema, BaseHookInput) : [[name, schema]],
  );
  const events = named.filter(([, schema]) => schema.tsEvent).map(([name]) => name);
  return [
    '// Generated from the Rust types by `npm run generate`.\n',
    ...named.map(([name, schema]) => declare(name, schema, inputs)),
    `/** The id of a built-in rule, or of a family of them. */\nexport type RuleName = ${union(rules.flatMap(({ id }) => [id.split('.')[0], id]).map(literal))};\n`,
    `/** Any event that hookwall handles. */\nexport type HookInput = ${events.join(' | ')};\n`,
    "/** A tool's input, typed if the tool is built in. */",
    'export type ToolInput<Tool extends string> = Tool extends keyof ToolInputs ? ToolInputs[Tool] : Record<string, unknown>;\n',
    '/** A value, or a promise of one. */\nexport type Awaitable<T> = T | PromiseLike<T>;\n',
  ].join('\n');
}

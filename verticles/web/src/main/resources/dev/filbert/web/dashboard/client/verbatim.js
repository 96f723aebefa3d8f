// Users' JSON as it was written. JavaScript would round its numbers, and sort keys that look like
// numbers, so here a number is a Numeral and an object is a Map.

export class Numeral {
  constructor(text) {
    this.text = text;
  }
}

/** Like `JSON.parse`, but the value of any field of that `name` stays verbatim. */
export function parse(json, name) {
  // Every string gains an s, and every number becomes a string with an n.
  let quoted = false;
  const marked = json.replace(/\\.|"|-?\d[\d.eE+-]*/g, (token) => {
    if (token !== '"') return quoted ? token : `"n${token}"`;
    quoted = !quoted;
    return quoted ? '"s' : token;
  });
  const read = (value, verbatim) => {
    if (typeof value === 'string') {
      const text = value.slice(1);
      if (value[0] === 's') return text;
      return verbatim ? new Numeral(text) : Number(text);
    }
    if (Array.isArray(value)) return value.map((item) => read(item, verbatim));
    if (value?.constructor !== Object) return value;
    const field = ([key, item]) => [key.slice(1), read(item, verbatim || key === `s${name}`)];
    const fields = Object.entries(value).map(field);
    return verbatim ? new Map(fields) : Object.fromEntries(fields);
  };
  return read(JSON.parse(marked), false);
}

/** JSON on one line, or on many if `margin` is a line break. */
export function stringify(value, margin = '') {
  const inner = margin && `${margin}  `;
  const list = (items) => (items.length > 0 ? inner + items.join(`,${inner}`) + margin : '');
  const field = ([key, item]) => `${JSON.stringify(key)}:${margin && ' '}${stringify(item, inner)}`;
  if (value instanceof Map) return `{${list([...value].map(field))}}`;
  if (Array.isArray(value)) return `[${list(value.map((item) => stringify(item, inner)))}]`;
  return value instanceof Numeral ? value.text : JSON.stringify(value);
}

/** Text as it is, and anything else as JSON. */
export const spell = (value, margin) =>
  typeof value === 'string' ? value : (stringify(value, margin) ?? '');

// A run's arguments: as a list, as form fields, and from those as JSON. Numbers go as they were
// typed, since JavaScript would round a long one.
import { spell } from '../client/verbatim.js';
import { h } from '../view/dom.js';
import { facts, panel } from '../view/widgets.js';

/** What the server shows in place of a secret. */
const MASK = '***';

/** Stands for the whole object, which is what a program without declared parameters takes. */
const ANY = {
  name: 'Arguments',
  type: 'object',
  description: 'This program declares no parameters, so it takes any JSON object.',
  default: new Map(),
};

const SHAPES = {
  integer: ['a whole number', (value, text) => /^-?\d+$/.test(text)],
  number: ['a number, such as 1.5', (value) => typeof value === 'number'],
  boolean: ['true or false', (value) => typeof value === 'boolean'],
  array: ['a JSON array, such as [1, 2]', Array.isArray],
  object: ['a JSON object, such as {"n": 1}', (value) => value?.constructor === Object],
};

const fieldName = (parameter) => `arg:${parameter.name}`;

export function argumentList(args) {
  if (!args?.size) return null;
  const pairs = [...args].map(([name, value]) => [name, h('code', spell(value) || '""')]);
  return panel({ id: 'arguments', title: 'Arguments' }, facts(...pairs));
}

/** The parameters, each with the text of an `earlier` run's argument if there is one. */
export function filledIn(parameters, earlier) {
  const fill = (parameter, value) => {
    const text = value === undefined ? undefined : spell(value);
    return { ...parameter, earlier: text, masked: text?.includes(MASK) };
  };
  return parameters.length > 0
    ? parameters.map((parameter) => fill(parameter, earlier?.get(parameter.name)))
    : [{ ...fill(ANY, earlier), whole: true }];
}

export function argumentFields(parameters) {
  return parameters.map((parameter) =>
    h(
      'label.field',
      h(
        'span',
        [parameter.name, ' '],
        h('small', `${parameter.type}, ${parameter.required ? 'required' : 'optional'}`),
      ),
      control(parameter),
      h('small', parameter.description),
      parameter.masked && h('small.warning', 'Its secret is never shown. Enter it again.'),
    ),
  );
}

function control(parameter) {
  const { type, secret, earlier, masked, default: fallback } = parameter;
  const placeholder = spell(fallback);
  const value = earlier === MASK ? null : earlier;
  const required = parameter.required || (masked && fallback === undefined);
  const props = { name: fieldName(parameter), required };
  if (type === 'boolean') {
    const unset = h('option', { value: '' }, placeholder && `default (${placeholder})`);
    const option = (text) => h('option', { selected: text === value }, text);
    return h('select', props, unset, option('true'), option('false'));
  }
  const typed = { ...props, placeholder, spellcheck: 'false', autocapitalize: 'off' };
  // A text area drops no line breaks.
  if (type === 'array' || type === 'object' || /\n/.test(value)) return h('textarea', typed, value);
  return h('input', { ...typed, value, type: secret && 'password', autocomplete: secret && 'off' });
}

/** Throws an error that names the field, if one is not of its type. Empty fields are left out. */
export function argumentsJson(parameters, fields) {
  const values = parameters.map((parameter) => json(parameter, fields.get(fieldName(parameter))));
  if (parameters[0].whole) return values[0] ?? '{}';
  const member = ({ name }, i) => values[i] && `${JSON.stringify(name)}:${values[i]}`;
  return `{${parameters.map(member).filter(Boolean).join(',')}}`;
}

function json({ name, type, earlier, masked }, typed) {
  if (masked && typed.includes(MASK)) {
    throw new Error(`${name} has ${MASK} in place of a secret. Enter the secret itself.`);
  }
  if (type === 'string') return typed === '' && earlier !== '' ? null : JSON.stringify(typed);
  const text = typed.trim();
  if (text === '') return null;
  const [expected, fits] = SHAPES[type];
  try {
    if (fits(JSON.parse(text), text)) return text;
  } catch {
    // Text that is not JSON gets the same advice as JSON of another type.
  }
  throw new Error(`${name} must be ${expected}.`);
}

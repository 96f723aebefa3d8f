// A program's parameters as form fields, and the fields as JSON. Numbers go as they were typed,
// since JavaScript would round a long one.
import { h } from '../view/dom.js';

/** Stands for the whole object, which is what a program without declared parameters takes. */
const ANY = {
  name: 'Arguments',
  type: 'object',
  description: 'This program declares no parameters, so it takes any JSON object.',
  default: {},
};

const SHAPES = {
  integer: ['a whole number', (value, text) => /^-?\d+$/.test(text)],
  number: ['a number, such as 1.5', (value) => typeof value === 'number'],
  boolean: ['true or false', (value) => typeof value === 'boolean'],
  array: ['a JSON array, such as [1, 2]', Array.isArray],
  object: ['a JSON object, such as {"n": 1}', (value) => value?.constructor === Object],
};

const fieldName = (parameter) => `arg:${parameter.name}`;

export function argumentFields(parameters) {
  return (parameters.length > 0 ? parameters : [ANY]).map((parameter) =>
    h(
      'label.field',
      h(
        'span',
        [parameter.name, ' '],
        h('small', `${parameter.type}, ${parameter.required ? 'required' : 'optional'}`),
      ),
      control(parameter),
      h('small', parameter.description),
    ),
  );
}

function control(parameter) {
  const { type, required, default: fallback } = parameter;
  const placeholder = typeof fallback === 'string' ? fallback : JSON.stringify(fallback);
  const props = { name: fieldName(parameter), required };
  if (type === 'boolean') {
    const unset = h('option', { value: '' }, placeholder && `default (${placeholder})`);
    return h('select', props, unset, h('option', 'true'), h('option', 'false'));
  }
  const tag = type === 'array' || type === 'object' ? 'textarea' : 'input';
  return h(tag, { ...props, placeholder, spellcheck: 'false', autocapitalize: 'off' });
}

/** Throws an error that names the field, if one is not of its type. Empty fields are left out. */
export function argumentsJson(parameters, fields) {
  if (parameters.length === 0) return json(ANY, fields.get(fieldName(ANY))) ?? '{}';
  const members = parameters
    .map((parameter) => [parameter.name, json(parameter, fields.get(fieldName(parameter)))])
    .filter(([, value]) => value !== null)
    .map(([name, value]) => `${JSON.stringify(name)}:${value}`);
  return `{${members.join(',')}}`;
}

function json({ name, type }, typed) {
  if (type === 'string') return typed === '' ? null : JSON.stringify(typed);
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

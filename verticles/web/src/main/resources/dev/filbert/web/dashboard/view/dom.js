// Pages describe what they show with h(), and render() changes only what differs, so an update
// keeps focus, scroll and selection. Strings only ever become text nodes and attribute values.

const SVG = 'http://www.w3.org/2000/svg';
const described = new WeakMap();

class Description {
  constructor(tag, props, children) {
    this.tag = tag;
    this.props = props;
    this.children = children;
  }
}

/**
 * Describes an element: `h('a.big', { href }, 'text')`. Props are attributes, apart from `key` (its
 * identity among its siblings), `style` (an object) and `on…` (handlers). Children are
 * descriptions, strings, numbers, real elements or arrays of them; null and false are left out.
 */
export function h(selector, ...rest) {
  const [tag, ...classes] = selector.split('.');
  const props = rest[0]?.constructor === Object ? rest.shift() : {};
  const names = [...classes, props.class].filter(Boolean).join(' ');
  return new Description(tag, { ...props, class: names || null }, rest);
}

/** Makes the children of `parent` match `content`. */
export function render(parent, ...content) {
  const wanted = flatten(content, '', new Map());
  const kept = new Map();
  for (const node of [...parent.childNodes]) {
    const key = described.get(node)?.key;
    if (wanted.has(key)) kept.set(key, node);
    else node.remove();
  }
  let next = parent.firstChild;
  for (const [key, child] of wanted) {
    const node = kept.get(key) ?? create(child, parent);
    update(node, key, child);
    // Moving an element takes its focus, so its elders make way instead.
    while (node !== next && node.contains(document.activeElement)) {
      next = next.nextSibling;
      next.previousSibling.remove();
    }
    if (node === next) next = next.nextSibling;
    else parent.insertBefore(node, next);
  }
}

/** A child without a key is known by its place, which absent siblings do not shift. */
function flatten(children, path, into) {
  children.forEach((child, index) => {
    const place = `${path}/${index}`;
    if (Array.isArray(child)) {
      flatten(child, place, into);
    } else if (child instanceof Description) {
      const { key } = child.props;
      into.set(`${child.tag} ${key === undefined ? place : `${path}=${key}`}`, child);
    } else if (child instanceof Element) {
      into.set(child, child);
    } else if (child != null && child !== false) {
      into.set(place, String(child));
    }
  });
  return into;
}

function create(child, parent) {
  if (child instanceof Element) return child;
  if (typeof child === 'string') return document.createTextNode(child);
  return child.tag === 'svg' || parent.namespaceURI === SVG
    ? document.createElementNS(SVG, child.tag)
    : document.createElement(child.tag);
}

function update(node, key, child) {
  if (child instanceof Description) {
    setProps(node, described.get(node)?.props ?? {}, child.props);
    render(node, child.children);
  } else if (typeof child === 'string' && node.data !== child) {
    node.data = child;
  }
  described.set(node, { key, props: child.props });
}

function setProps(element, before, after) {
  for (const name in { ...before, ...after }) {
    const value = after[name];
    if (name === 'key' || value === before[name]) continue;
    if (name === 'style') {
      for (const property in value) element.style.setProperty(property, value[property]);
    } else if (name.startsWith('on')) {
      element[name] = value ?? null;
    } else if (value == null || value === false) {
      element.removeAttribute(name);
    } else {
      element.setAttribute(name, value === true ? '' : value);
    }
  }
}

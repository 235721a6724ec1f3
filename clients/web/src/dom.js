// Views describe the page, and this file makes the document match. It has no way to parse markup.

/** @typedef {{ tag: string, props: Props, children: Keyed[] }} Tree */
/** @typedef {Tree | string | number | false | null | undefined | Children} Child */
/** @typedef {Child[]} Children */
/** @typedef {{ key: string, tree: Tree | string }} Keyed */

/**
 * Attributes, `on...` handlers, `value` and `checked`. `key` names an item in a list, and `drawn` is
 * called with the element after each redraw.
 *
 * @typedef {{ [handler: `on${string}`]: ((event: any) => unknown) | undefined, [name: string]: any }} Props
 */

const HTML = "http://www.w3.org/1999/xhtml";
/** @type {Record<string, string | undefined>} */
const NAMESPACES = { svg: "http://www.w3.org/2000/svg", math: "http://www.w3.org/1998/Math/MathML" };
const NOT_ATTRIBUTES = new Set(["key", "drawn", "checked"]);

/** @type {WeakMap<Node, Keyed>} */
const drawnAs = new WeakMap();
/** @type {(() => void)[]} */
const afterwards = [];
let paint = () => {};
let scheduled = false;
let frame = 0;

/**
 * @param {string} selector A tag and its classes, as in `button.quiet`.
 * @param {Props} [props]
 * @param {Children} children
 * @returns {Tree}
 */
export function h(selector, props = {}, ...children) {
  const [tag, ...classes] = selector.split(".");
  const className = [...classes, props.class].filter(Boolean).join(" ") || undefined;
  return { tag, props: { ...props, class: className }, children: keyed(children, "") };
}

/**
 * Keeps `root` showing `view()` until `signal` fires.
 *
 * @param {Element} root
 * @param {() => Child} view
 * @param {AbortSignal} signal
 */
export function draw(root, view, signal) {
  paint = () => patchChildren(root, signal.aborted ? [] : keyed([view()], ""));
  signal.addEventListener("abort", redraw);
  redraw();
}

/** Event handlers are followed by a redraw. Whatever else changes the state must ask for one. */
export function redraw() {
  if (scheduled) return;
  scheduled = true;
  queueMicrotask(() => {
    scheduled = false;
    paint();
    for (const step of afterwards.splice(0)) step();
  });
}

/** For changes that can come faster than a screen shows them. */
export function redrawNextFrame() {
  frame ||= requestAnimationFrame(() => {
    frame = 0;
    redraw();
  });
}

/** @param {string} id The element to focus, once it has been drawn. */
export function focus(id) {
  afterwards.push(() => document.getElementById(id)?.focus());
  redraw();
}

/**
 * A child without a key is known by its place, holes included, so that one that comes and goes does
 * not cost its siblings their focus.
 *
 * @param {Children} children
 * @param {string} path
 * @returns {Keyed[]}
 */
function keyed(children, path) {
  return children.flatMap((child, index) => {
    if (Array.isArray(child)) return keyed(child, `${path}${index}.`);
    if (!child && child !== 0) return [];
    if (typeof child !== "object")
      return /** @type {Keyed} */ ({ key: `${path}${index}`, tree: String(child) });
    return { key: `${path}${child.props.key ?? index}<${child.tag}`, tree: child };
  });
}

/**
 * @param {Element} parent
 * @param {Keyed[]} children
 */
function patchChildren(parent, children) {
  const wanted = new Set(children.map(({ key }) => key));
  /** @type {Map<string, ChildNode>} */
  const kept = new Map();
  for (const node of [...parent.childNodes]) {
    const key = drawnAs.get(node)?.key;
    if (key !== undefined && wanted.has(key) && !kept.has(key)) kept.set(key, node);
    else node.remove();
  }
  let place = parent.firstChild;
  for (const child of children) {
    const node = kept.get(child.key) ?? create(child.tree, parent);
    kept.delete(child.key);
    patch(node, child);
    if (node === place) place = place.nextSibling;
    else parent.insertBefore(node, place);
  }
}

/**
 * @param {Tree | string} tree
 * @param {Element} parent
 */
function create(tree, parent) {
  if (typeof tree === "string") return document.createTextNode("");
  const inherited = parent.localName === "mtext" ? HTML : parent.namespaceURI;
  return document.createElementNS(NAMESPACES[tree.tag] ?? inherited, tree.tag);
}

/**
 * @param {any} node
 * @param {Keyed} child
 */
function patch(node, child) {
  const { tree } = child;
  const before = drawnAs.get(node)?.tree;
  drawnAs.set(node, child);
  if (tree === before) return;
  if (typeof tree === "string") return void (node.data = tree);

  const { props } = tree;
  const old = typeof before === "object" ? before.props : {};
  for (const name of Object.keys({ ...old, ...props })) {
    if (props[name] !== old[name]) setProp(node, name, props[name]);
  }
  patchChildren(node, tree.children);
  // Compared with the element itself: a choice that the state did not take must be undone.
  for (const name of ["value", "checked"]) {
    if (props[name] !== undefined && node[name] !== props[name]) node[name] = props[name];
  }
  if (props.drawn) afterwards.push(() => props.drawn(node));
}

/**
 * @param {any} element
 * @param {string} name
 * @param {any} value
 */
function setProp(element, name, value) {
  // An input's `value` attribute would put a typed key into the markup.
  if (NOT_ATTRIBUTES.has(name) || (name === "value" && element.localName !== "option")) return;
  if (name.startsWith("on")) {
    element[name] = (/** @type {Event} */ event) => {
      if (!value) return;
      value(event);
      redraw();
    };
  } else if (name === "style") {
    element.style.cssText = value ?? ""; // The page's policy refuses the attribute.
  } else if (value === undefined || (value === false && !name.startsWith("aria-"))) {
    element.removeAttribute(name);
  } else {
    element.setAttribute(name, value === true && !name.startsWith("aria-") ? "" : value);
  }
}

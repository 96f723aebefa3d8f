// Places stages in columns from left to right, each just before its first reader.

export const NODE = { width: 196, height: 78 };
const GAP = { x: 44, y: 14 };

/** The room that a column leaves for an edge that passes through it. */
const PASSAGE_HEIGHT = 4;

/** Gives `{ width, height, nodes: Map<id, { x, y }>, edges: [{ from, to, path }] }`. */
export function layOut(stages) {
  const slots = new Map(stages.map(({ id }) => [id, { id, depth: 0, readers: [] }]));
  const parentsOf = (stage) => [...new Set(stage.parents)].filter((id) => slots.has(id));
  const order = readersFirst(stages, parentsOf);
  for (const stage of order) {
    for (const id of parentsOf(stage)) {
      slots.get(id).depth = Math.max(slots.get(id).depth, slots.get(stage.id).depth + 1);
    }
  }

  // An edge goes by way of a passage in each column that it crosses, shared by its source's edges.
  const routes = order.flatMap((stage) =>
    parentsOf(stage).map((id) => {
      const route = [slots.get(id)];
      for (let depth = route[0].depth - 1; depth > slots.get(stage.id).depth; depth--) {
        const key = `${id} at ${depth}`;
        if (!slots.has(key)) slots.set(key, { depth, readers: [] });
        route.push(slots.get(key));
      }
      route.push(slots.get(stage.id));
      route.slice(1).forEach((slot, i) => route[i].readers.push(slot));
      return route;
    }),
  );

  const columns = Map.groupBy(slots.values(), (slot) => slot.depth);
  for (let depth = 0; depth < columns.size; depth++) {
    stack(columns.get(depth), (columns.size - 1 - depth) * (NODE.width + GAP.x));
  }
  const all = [...slots.values()];
  const top = all.reduce((least, slot) => Math.min(least, slot.middle - heightOf(slot) / 2), 0);
  for (const slot of all) slot.middle -= top;
  return {
    width: columns.size * (NODE.width + GAP.x) - GAP.x,
    height: all.reduce((most, slot) => Math.max(most, slot.middle + heightOf(slot) / 2), 0),
    nodes: new Map(
      stages.map(({ id }) => [
        id,
        { x: slots.get(id).x, y: slots.get(id).middle - NODE.height / 2 },
      ]),
    ),
    edges: routes.map((route) => ({ from: route[0].id, to: route.at(-1).id, path: path(route) })),
  };
}

const heightOf = (slot) => (slot.id === undefined ? PASSAGE_HEIGHT : NODE.height);
const mean = (values) => values.reduce((a, b) => a + b, 0) / (values.length || 1);

function readersFirst(stages, parentsOf) {
  const byId = new Map(stages.map((stage) => [stage.id, stage]));
  const readers = new Map(stages.map(({ id }) => [id, 0]));
  for (const id of stages.flatMap(parentsOf)) readers.set(id, readers.get(id) + 1);
  const order = stages.filter(({ id }) => readers.get(id) === 0);
  for (const stage of order) {
    for (const id of parentsOf(stage)) {
      readers.set(id, readers.get(id) - 1);
      if (readers.get(id) === 0) order.push(byId.get(id));
    }
  }
  return order;
}

/** Puts a column's slots as near to their readers as they fit, which keeps edges from crossing. */
function stack(column, x) {
  for (const slot of column) slot.wish = mean(slot.readers.map((reader) => reader.middle));
  column.sort((a, b) => a.wish - b.wish);
  let floor = -Infinity;
  for (const slot of column) {
    slot.x = x;
    slot.middle = Math.max(slot.wish, floor + heightOf(slot) / 2);
    floor = slot.middle + heightOf(slot) / 2 + GAP.y;
  }
  const pushed = mean(column.map((slot) => slot.middle - slot.wish));
  for (const slot of column) slot.middle = Math.round(slot.middle - pushed);
}

function path([source, ...rest]) {
  let y = source.middle;
  let text = `M${source.x + NODE.width} ${y}`;
  for (const { x, middle } of rest) {
    const bend = x - GAP.x / 2;
    text += `H${x - GAP.x}C${bend} ${y} ${bend} ${middle} ${x - 6} ${middle}`;
    y = middle;
  }
  return `${text}h5m-5 -4l5 4l-5 4`;
}

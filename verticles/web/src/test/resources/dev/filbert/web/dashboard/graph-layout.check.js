const { layOut, NODE } = await load('run/graph-layout.js');

// In any graph, cards stay inside and apart, and a stage is to the right of what it reads.
for (let round = 0; round < 200; round++) {
  const stages = Array.from({ length: 1 + random(20) }, (_, id) => ({
    id: String(id),
    parents: Array.from({ length: random(4) }, () => (id > 0 ? String(random(id)) : 'forgotten')),
  }));
  const { width, height, nodes, edges } = layOut(stages);
  for (const [id, { x, y }] of nodes) {
    const inside = x >= 0 && y >= 0 && x + NODE.width <= width && y + NODE.height <= height;
    const touched = [...nodes.values()].filter(
      (other) => Math.abs(other.x - x) < NODE.width && Math.abs(other.y - y) < NODE.height,
    );
    expect(`stage ${id} in round ${round}`, [inside, touched.length], [true, 1]);
  }
  const reads = stages
    .slice(1)
    .flatMap(({ id, parents }) => parents.map((from) => from + '>' + id));
  expect('edges', edges.map(({ from, to }) => `${from}>${to}`).sort(), [...new Set(reads)].sort());
  expect(
    'backward edges',
    edges.filter((e) => nodes.get(e.from).x >= nodes.get(e.to).x),
    [],
  );
}

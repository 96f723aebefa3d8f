const { h, render } = await load('view/dom.js');

// However a list changes, it reads as described, and a button that stays keeps the focus.
const list = document.body.appendChild(document.createElement('div'));
for (let round = 0; round < 300; round++) {
  const keys = [...new Set(Array.from({ length: random(10) }, () => String(random(10))))];
  const focused = list.children[random(10)];
  focused?.focus();
  const title = random(2) === 0 && '<b>';
  render(
    list,
    title,
    keys.map((key) => h('button', { key }, key)),
    '.',
  );
  expect('text', list.textContent, `${title || ''}${keys.join('')}.`);
  if (keys.includes(focused?.textContent)) {
    expect(`focus in round ${round}`, document.activeElement === focused, true);
  }
}
list.remove();

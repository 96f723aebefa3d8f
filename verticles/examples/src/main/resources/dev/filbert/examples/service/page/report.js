const [start, progress, status, rows] = ['start', 'progress', 'status', 'rows'].map(id => document.getElementById(id));
const money = new Intl.NumberFormat('en', { style: 'currency', currency: 'EUR' });

start.onclick = async () => {
  start.disabled = true;
  rows.replaceChildren();
  try {
    const run = await json('reports', { method: 'POST' });
    await follow(run);
    const { result } = await read(run, '/result');
    for (const { key, value } of result) {
      const row = rows.insertRow();
      row.insertCell().textContent = key;
      row.insertCell().textContent = money.format(value / 100);
    }
    status.textContent = 'Done.';
  } catch (error) {
    status.textContent = error.message;
  }
  start.disabled = false;
};

/** Shows progress until the run has ended, and reconnects if the connection drops. */
async function follow(run) {
  const stages = new Map();
  let ended = false;
  while (!ended) {
    const url = new URL(`filbert/api/v1/runs/${run.id}/events`, location.href.replace(/^http/, 'ws'));
    const socket = new WebSocket(url, ['filbert.v1', `bearer.${run.watchToken}`]);
    socket.onmessage = message => {
      const event = JSON.parse(message.data);
      if (event.type === 'snapshot') event.stages.forEach(stage => stages.set(stage.id, stage));
      if (event.type === 'stage-progress') stages.set(event.stage, event);
      if (event.type === 'run-ended') ended = true;
      show([...stages.values()]);
    };
    await new Promise(resolve => socket.onclose = resolve);
    if (!ended) {
      await new Promise(resolve => setTimeout(resolve, 1000));
      await read(run, ''); // A browser hides why a socket was refused; this throws the reason.
    }
  }
}

function show(stages) {
  const done = stages.reduce((sum, stage) => sum + stage.done, 0);
  const total = stages.reduce((sum, stage) => sum + stage.total, 0);
  progress.value = total ? done / total : 0;
  status.textContent = total ? `${done} of ${total} tasks` : 'Waiting to start.';
}

function read(run, path) {
  return json(`filbert/api/v1/runs/${run.id}${path}`, { headers: { Authorization: `Bearer ${run.watchToken}` } });
}

async function json(url, options) {
  const response = await fetch(url, options);
  const body = await response.json().catch(() => ({}));
  if (!response.ok) throw new Error(body.detail ?? response.statusText);
  return body;
}

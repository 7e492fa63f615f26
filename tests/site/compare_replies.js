// Use each recorded figure at random. Python and the recording get the same requests.
// Resolve to how many replies were compared, and a line for each that differs.
window.compareReplies = async (sources, files, walks) => {
  const { Recording } = await import(`${sources}recording.js`);
  const { python } = await import(`${sources}replies.js`);
  const found = { compared: 0, differences: [] };

  let seed = 1;
  function oneOf(list) {
    seed = (seed * 48271) % 2147483647;
    return list[seed % list.length];
  }

  function valuesOf({ kind, options, least, most, value }) {
    if (kind === "slider") return Array.from({ length: most - least + 1 }, (_, at) => least + at);
    if (kind === "check" || kind === "toggle") return [!value];
    return kind === "button" ? [null] : options;
  }

  /** For each control or part, what a reader can do with it. */
  function choices(reply) {
    const { parts, resume_after } = JSON.parse(reply.scene);
    const controls = reply.bars.flat().filter((control) => control.enabled);
    const lists = controls.map((control) =>
      valuesOf(control).map((value) => ({ kind: "moved", value: [control.key, value] })),
    );
    for (const { name, origin, shape } of parts.filter((part) => part.pickable)) {
      const cell = shape.map((length, axis) => origin[axis] + oneOf([...Array(length).keys()]));
      lists.push([{ kind: "picked", value: [name, ...cell], cursor: [name, ...cell] }]);
    }
    if (resume_after !== null) lists.push([{ kind: "resumed", value: null }]);
    if (reply.address) lists.push([{ kind: "opened", value: reply.address }]);
    return lists.filter((list) => list.length);
  }

  /** A stored image is named by a hash of the address that Python gave it. */
  async function imageName(dataAddress) {
    const hash = await crypto.subtle.digest("SHA-256", new TextEncoder().encode(dataAddress));
    const digits = [...new Uint8Array(hash)].map((byte) => byte.toString(16).padStart(2, "0"));
    return `${digits.join("").slice(0, 10)}.webp`;
  }

  async function compare(request, recorded, about) {
    const live = await python.ask({ figure: "test", ...request });
    live.details = await python.ask({ figure: "test", kind: "wanted" });
    for (const part in live.images) live.images[part] = await imageName(live.images[part]);
    const keys = Object.keys({ ...live, ...recorded });
    const differing = keys.filter((key) => !same(live[key], recorded[key]));
    if (differing.length) found.differences.push(`${differing} of ${about}`);
    found.compared += 1;
  }

  function same(one, other) {
    return JSON.stringify(one) === JSON.stringify(other);
  }

  async function walk(file) {
    const recording = await Recording.load(file);
    const { script, place } = recording.first;
    const made = [];
    await python.ask({ figure: "test", kind: "made", script, place });
    for (let step = 0; step < 8; step += 1) {
      const lists = choices(await recording.reply(recording.state));
      const request = lists.length && oneOf(oneOf(lists));
      if (!request || !(await recording.answer(request))) continue;
      made.push(request.value);
      const about = `${script.at(-1).slice(-70)} after ${JSON.stringify(made)}`;
      await compare(request, await recording.reply(recording.state), about);
    }
  }

  for (const file of files) {
    for (let count = 0; count < walks; count += 1) await walk(file);
  }
  return found;
};

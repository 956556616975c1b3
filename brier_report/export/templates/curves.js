"use strict";
// Shows the values of the point under the pointer, or of the one reached by the arrow keys. Each figure's SVG lists its own points.
{
  const curvesOf = (image) => {
    const listed = /<metadata id="curves">([^<]*)</.exec(atob(image.src.split(",")[1]));
    return listed ? JSON.parse(listed[1]) : [];
  };
  const element = (tag, properties) => Object.assign(document.createElement(tag), properties);
  const within = (value, least, most) => Math.max(least, Math.min(most, value));
  const written = (value) => (typeof value === "number" ? String(value).replace("-", "−") : value);

  const enhance = (image, curves) => {
    const frame = image.closest(".scroll");
    const figure = image.closest("figure");
    const dot = element("span", { className: "dot", hidden: true });
    const readout = element("div", { className: "readout" });
    readout.setAttribute("role", "status");
    image.after(dot);
    frame.after(readout);
    frame.setAttribute("role", "application");
    frame.setAttribute("aria-label", `${image.alt} The left and right arrows read along a curve, and up and down change the curve.`);
    let chosen = { curve: 0, point: 0 };

    const show = (choice) => {
      chosen = choice;
      const { name, across, up, points } = curves[choice.curve];
      const [left, top, x, y] = points[choice.point];
      Object.assign(dot.style, { left: `${left / 10}%`, top: `${top / 10}%` });
      dot.hidden = false;
      const lines = [`${across}: ${written(x)}`, `${up}: ${written(y)}`];
      readout.replaceChildren(element("b", { textContent: name }), ...lines.map((line) => element("div", { textContent: line })));
    };

    const placeReadout = () => {
      const [at, room] = [dot.getBoundingClientRect(), figure.getBoundingClientRect()];
      const left = within(at.left - room.left - readout.offsetWidth / 2, 0, room.width - readout.offsetWidth);
      const above = at.top - room.top - readout.offsetHeight - 8;
      Object.assign(readout.style, { left: `${left}px`, top: `${above < 0 ? at.bottom - room.top + 8 : above}px` });
    };

    const hide = () => {
      dot.hidden = true;
      readout.replaceChildren();
    };

    // `distance` is of a point's place from the one wanted.
    const nearest = (among, distance) => {
      const choices = among.flatMap((curve) => curves[curve].points.map((place, point) => ({ curve, point, away: distance(place) })));
      return choices.reduce((best, choice) => (choice.away < best.away ? choice : best));
    };

    const follow = (event) => {
      const box = image.getBoundingClientRect();
      const [x, y] = [event.clientX - box.left, event.clientY - box.top];
      show(nearest([...curves.keys()], ([left, top]) => Math.hypot((left * box.width) / 1000 - x, (top * box.height) / 1000 - y)));
      placeReadout();
    };

    const along = (steps) => ({ ...chosen, point: within(chosen.point + steps, 0, curves[chosen.curve].points.length - 1) });
    const onAnother = (step) => {
      const [from] = curves[chosen.curve].points[chosen.point];
      return nearest([(chosen.curve + step + curves.length) % curves.length], ([left]) => Math.abs(left - from));
    };
    const moves = {
      ArrowLeft: () => along(-1),
      ArrowRight: () => along(1),
      Home: () => along(-Infinity),
      End: () => along(Infinity),
      ArrowUp: () => onAnother(-1),
      ArrowDown: () => onAnother(1),
    };

    const reach = (choice) => {
      show(choice);
      frame.scrollLeft = dot.offsetLeft - frame.clientWidth / 2;
      placeReadout();
    };

    image.addEventListener("pointermove", follow);
    image.addEventListener("pointerdown", follow);
    frame.addEventListener("pointerleave", (event) => event.pointerType === "touch" || hide());
    frame.addEventListener("pointercancel", hide);
    frame.addEventListener("blur", hide);
    frame.addEventListener("focus", () => dot.hidden && reach(chosen));
    frame.addEventListener("keydown", (event) => {
      if (event.key === "Escape") hide();
      if (!(event.key in moves) || event.altKey || event.metaKey) return;
      event.preventDefault();
      reach(moves[event.key]());
    });
  };

  for (const image of document.querySelectorAll(".plot img")) {
    const curves = curvesOf(image);
    if (curves.length) enhance(image, curves);
  }
}

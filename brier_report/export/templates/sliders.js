"use strict";
// Moves a slider through figures that the report has already written.
for (const slider of document.querySelectorAll(".slider")) {
  const input = slider.querySelector("input");
  const outputs = [...slider.querySelectorAll("[data-steps]")].map((output) => [output, JSON.parse(output.dataset.steps)]);
  const show = () => {
    for (const [output, steps] of outputs) output.textContent = steps[input.value];
    input.setAttribute("aria-valuetext", slider.querySelector("label output").textContent);
  };
  input.addEventListener("input", show);
  addEventListener("pageshow", show); // after Back, the browser may have restored the handle
  input.hidden = false;
}

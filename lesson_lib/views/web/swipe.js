// A browser moves a slider as soon as a finger lands on it, even if the finger is only scrolling.

const SIDEWAYS_PIXELS = 6; // a finger that has gone this far sideways is dragging
const THUMB_PIXELS = 20;

/**
 * Let a tap or a sideways drag move `input`, and leave a vertical swipe to the page.
 * On a touch screen, the styles send all pointers to `track`, which holds the input.
 */
export function moveOnlySideways(track, input) {
  let start = null;
  let isDragging = false;

  function moveTo({ clientX }) {
    const { left, width } = input.getBoundingClientRect();
    const share = (clientX - left - THUMB_PIXELS / 2) / (width - THUMB_PIXELS);
    const [least, most] = [Number(input.min), Number(input.max)];
    const before = input.value;
    input.value = least + Math.round(share * (most - least)); // the input keeps it in range
    if (input.value !== before) input.dispatchEvent(new Event("input", { bubbles: true }));
  }

  track.addEventListener("pointerdown", (event) => {
    if (event.target !== track || input.matches(":disabled")) return;
    start = event;
    isDragging = false;
    track.setPointerCapture(event.pointerId);
  });
  track.addEventListener("pointermove", (event) => {
    if (!start) return;
    const across = Math.abs(event.clientX - start.clientX);
    const down = Math.abs(event.clientY - start.clientY);
    isDragging ||= across > SIDEWAYS_PIXELS && across > down;
    if (isDragging) moveTo(event);
  });
  track.addEventListener("pointerup", (event) => {
    if (start) moveTo(event);
    start = null;
  });
  track.addEventListener("pointercancel", () => {
    start = null; // the page has begun to scroll
  });
}

// A finger that moves sideways drags a slider or a frame. One that moves up or down scrolls.

const SIDEWAYS_PIXELS = 6; // a finger that has gone this far sideways is dragging
const THUMB_PIXELS = 20;

function isSideways(start, now) {
  const across = Math.abs(now.clientX - start.clientX);
  const down = Math.abs(now.clientY - start.clientY);
  return across > SIDEWAYS_PIXELS && across > down;
}

/**
 * A listener for "touchstart", which tells the browser that a sideways drag is no scroll.
 * `touch-action` is not enough: for a second after a quick drag, Chromium would ignore a tap.
 */
export function claimSidewaysDrag({ target, touches }) {
  const [start] = touches;
  const ended = new AbortController();
  const options = { passive: false, signal: ended.signal };
  let isDragging = false;

  function onMove(event) {
    if (event.touches.length > 1) return; // two fingers zoom
    isDragging ||= isSideways(start, event.touches[0]);
    if (isDragging && event.cancelable) event.preventDefault();
  }

  // A touch stays with its first target, even when a new picture has replaced that node.
  target.addEventListener("touchmove", onMove, options);
  for (const end of ["touchend", "touchcancel"]) {
    target.addEventListener(end, () => ended.abort(), options);
  }
}

/**
 * Let a tap or a sideways drag move `input`, which would also move under a finger that scrolls.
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

  // On a laptop with a touch screen, the input itself gets the finger and needs its moves.
  const onTouch = (event) => event.target === track && claimSidewaysDrag(event);
  track.addEventListener("touchstart", onTouch, { passive: false });
  track.addEventListener("pointerdown", (event) => {
    if (event.target !== track || input.matches(":disabled")) return;
    start = event;
    isDragging = false;
    track.setPointerCapture(event.pointerId);
  });
  track.addEventListener("pointermove", (event) => {
    if (!start) return;
    isDragging ||= isSideways(start, event);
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

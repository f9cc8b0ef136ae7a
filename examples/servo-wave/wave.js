// The wave equation on six points, stepped once for each servo frame. The button lifts a seventh point at the near
// end, and the far end is free, so the wave comes back the same way up.
const SERVOS = [B13, B14, B15, C4, C5, C6];
const FRAME_MS = 20;
const COURANT = 0.2; // the share of the gap between two servos that the wave crosses in a frame
const DRAG = 0.04;

// Heights are in milliseconds of pulse from the middle, now and a frame ago.
let heights = new Float64Array(SERVOS.length);
let before = heights;
let hasArrived = false;

setInterval(() => {
  const lift = BTN.read() ? 0.35 : 0;
  const next = heights.map((height, i) => {
    const curvature = (i > 0 ? heights[i - 1] : lift) - 2 * height + heights[Math.min(i + 1, SERVOS.length - 1)];
    return height + (1 - DRAG) * (height - before[i]) + COURANT * COURANT * curvature;
  });
  before = heights;
  heights = next;
  SERVOS.forEach((pin, i) => pin.pulse(1, 1.5 + E.clip(heights[i], -0.8, 0.8)));

  const isUp = heights[SERVOS.length - 1] > 0.1;
  if (isUp && !hasArrived) console.log("reached the far end at", getTime().toFixed(2), "s");
  hasArrived = isUp;
  LED1.write(isUp);
}, FRAME_MS);

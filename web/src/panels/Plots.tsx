/** A lane for each plotted signal. Live samples draw it while the run goes on, and an exact trace once it rests. */

import { computed, signal, useComputed, useSignalEffect } from "@preact/signals";
import { useEffect, useRef } from "preact/hooks";
import { formatQuantity, formatValue } from "../format";
import { history, source, useWatch } from "../source/source";
import { isMoving, plotted, scene, status, values } from "../state";
import { IconButton } from "../ui/Icon";
import { Lane, type Range } from "./lane";

const COLORS = ["#5aa2ff", "#3ddc97", "#ffb454", "#c792ea", "#4dd4e0", "#ff8fa3"];
const SPANS = [600, 60, 10, 1, 0.1, 0.01, 1e-3, 1e-4];
const MAX_PLOTTED = 64;
const REDRAW_MS = 50;
const TRACE_MS = 120;
/** Over fewer ticks than this, what happens inside a tick matters, and only a trace has that. */
const SCOPE_TICKS = 200;

/** The seconds to show, or 0 to fit the run. */
const span = signal(0);
const zoom = signal<Range>();

let shown: Range = [0, 0];

const range = computed((): Range => {
  const { time, horizon, rate } = status.value;
  const { duration, tick } = scene.value!;
  const whole = source.steering ? Math.max(duration, tick, 10 * rate) : Math.max(horizon, tick);
  const width =
    span.value || (isMoving.value ? whole : Math.max(whole, Math.min(horizon, shown[1] - shown[0])));
  const stays =
    !isMoving.value &&
    time >= shown[0] &&
    time <= shown[1] &&
    shown[0] < horizon &&
    Math.abs(shown[1] - shown[0] - width) < width / 1e6;
  const end = Math.max(width, isMoving.value ? time : Math.min(horizon, time + width / 2));
  return zoom.value ?? (shown = stays ? shown : [end - width, end]);
});

export function togglePlot(name: string) {
  const others = plotted.value.filter((other) => other !== name);
  plotted.value = others.length < plotted.value.length ? others : [name, ...others].slice(0, MAX_PLOTTED);
}

export function PlotTools() {
  const choose = (seconds: number) => ([span.value, zoom.value, shown] = [seconds, undefined, [0, 0]]);
  return (
    <div class="group">
      {zoom.value && (
        <IconButton
          class="chip"
          icon="close"
          label="Zoom out"
          text="zoomed"
          onClick={() => (zoom.value = undefined)}
        />
      )}
      <select
        aria-label="Time shown"
        value={span.value}
        onChange={({ currentTarget }) => choose(Number(currentTarget.value))}
      >
        <option value={0}>Fit</option>
        {SPANS.map((seconds) => (
          <option value={seconds}>{formatQuantity(seconds, "s", 1)}</option>
        ))}
      </select>
    </div>
  );
}

const lanes = new Set<Lane>();

function redraw() {
  for (const lane of lanes) lane.show(history.get(lane.name), range.peek(), status.peek().time);
}

/** Calls `work` soon after each call, one at a time and at most every `milliseconds`. */
function throttled(milliseconds: number, work: () => unknown): () => void {
  let [isBusy, isWanted] = [false, false];
  const serve = async () => {
    for (isBusy = true; isWanted;) {
      await new Promise((resolve) => setTimeout(resolve, milliseconds));
      isWanted = false;
      await work();
    }
    isBusy = false;
  };
  return () => {
    isWanted = true;
    if (!isBusy) void serve();
  };
}

const requestRedraw = throttled(REDRAW_MS, redraw);

// If it fails, as it does for a signal that a reload took away, the live samples stay.
const requestTrace = throttled(TRACE_MS, () =>
  source
    .trace(
      plotted.peek().filter((name) => values.peek().has(name)),
      ...range.peek(),
    )
    .then(redraw, () => {}),
);

export function Plots() {
  useWatch(plotted.value);
  const wanted = useComputed(() => {
    const [[from, to], { epoch, horizon }] = [range.value, status.value];
    const isExact = !isMoving.value || !source.steering || to - from < SCOPE_TICKS * scene.value!.tick;
    const known = plotted.value.filter((name) => values.value.has(name));
    return [...known, ...(isExact ? [from, to, epoch, horizon] : [])].join();
  });
  useSignalEffect(() => (void wanted.value, requestTrace()));
  useSignalEffect(() => (void [range.value, status.value], requestRedraw()));
  if (plotted.value.length === 0) return <p class="empty">Choose signals to plot in the signal table.</p>;
  return (
    <div class="plots">
      {plotted.value.map((name, at) => (
        <Strip key={`${at} ${name}`} name={name} color={COLORS[at % COLORS.length]!} />
      ))}
      <Strip key="axis" name="" color="" />
    </div>
  );
}

/** With no name it is the time axis. */
function Strip({ name, color }: { name: string; color: string }) {
  const box = useRef<HTMLDivElement>(null);
  const text = useComputed(() => formatValue(values.value.get(name)));
  const isFlag = useComputed(() => typeof values.value.get(name) === "boolean").value;
  useEffect(() => {
    const lane = new Lane(box.current!, {
      name,
      color,
      isFlag,
      onClick: (time) => source.seek(time),
      onZoom: (to) => (zoom.value = to),
    });
    lanes.add(lane);
    requestRedraw();
    return () => (lanes.delete(lane), lane.dispose());
  }, [isFlag]);
  return (
    <div
      class={`strip ${name ? "" : "axis"} ${isFlag ? "flag" : ""}`}
      style={{ "--color": color }}
      data-plot={name}
    >
      <div class="legend">
        {name && (
          <>
            <span class="name" title={name}>
              {name}
            </span>
            <output>{text}</output>
            <IconButton icon="close" label={`Stop plotting ${name}`} onClick={() => togglePlot(name)} />
          </>
        )}
      </div>
      <div class="chart" ref={box} />
    </div>
  );
}

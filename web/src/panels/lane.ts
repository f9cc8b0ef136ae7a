/** One signal's chart. A click goes to that time, and a drag zooms. */

import uPlot from "uplot";
import { formatNumber, formatTime } from "../format";
import type { Series } from "../protocol/run";
import { problems } from "../state";

export type Range = [from: number, to: number];

interface Options {
  /** Empty for the time axis. */
  name: string;
  color: string;
  isFlag: boolean;
  onClick: (time: number) => void;
  onZoom: (range: Range | undefined) => void;
}

const FONT = "10px system-ui, sans-serif";
const [INK, GRID, NOW, TROUBLE] = ["#8a95a6", "#ffffff0d", "#ffffffb0", "#ff6b6b"];
const SCALE_PIXELS = 54;
const DRAG_PIXELS = 5;

export class Lane {
  readonly name: string;
  private readonly chart: uPlot;
  private readonly resizing: ResizeObserver;
  private range: Range = [0, 1];
  private now = 0;

  constructor(box: HTMLElement, { name, color, isFlag, onClick, onZoom }: Options) {
    this.name = name;
    const size = () => ({ width: box.clientWidth, height: box.clientHeight });
    const time: uPlot.Axis = {
      stroke: INK,
      font: FONT,
      size: name ? 0 : 18,
      gap: 2,
      space: 90,
      ticks: { show: false },
      grid: { stroke: GRID, width: 1 },
      values: (_chart, splits, _axis, _space, step) =>
        splits.map((at) =>
          name ? "" : formatTime(at, step === 2.5 * 10 ** Math.floor(Math.log10(step)) ? step / 10 : step),
        ),
    };
    const settings: uPlot.Options = {
      ...size(),
      padding: name ? [5, SCALE_PIXELS, 4, 14] : [0, SCALE_PIXELS, 0, 14],
      legend: { show: false },
      pxAlign: isFlag,
      cursor: {
        y: false,
        points: { show: false },
        drag: { setScale: false, dist: DRAG_PIXELS },
        sync: { key: "lanes" },
      },
      scales: {
        x: { time: false, range: () => this.range },
        y: { range: (_, low, high) => (isFlag ? [0, 1] : spread(low, high)) },
      },
      axes: [time, { show: false }],
      series: [
        {},
        {
          stroke: color,
          width: 1.5,
          fill: isFlag ? `${color}30` : undefined,
          points: { show: false },
          paths: isFlag ? uPlot.paths.stepped!({ align: 1 }) : undefined,
        },
      ],
      hooks: { draw: [() => name && this.annotate(isFlag)] },
    };
    const chart = (this.chart = new uPlot(settings, [[], []], box));
    let pressed = 0;
    chart.over.addEventListener("pointerdown", ({ offsetX }) => (pressed = offsetX));
    chart.over.addEventListener("pointerup", ({ offsetX }) => {
      const [from, to] = [pressed, offsetX]
        .map((x) => Math.max(0, chart.posToVal(x, "x")))
        .sort((a, b) => a - b) as Range;
      if (Math.abs(offsetX - pressed) < DRAG_PIXELS) onClick(from);
      else if (to - from > 1e-9) onZoom([from, to]);
    });
    chart.over.addEventListener("dblclick", () => onZoom(undefined));
    this.resizing = new ResizeObserver(() => chart.setSize(size()));
    this.resizing.observe(box);
  }

  show(series: Series | undefined, range: Range, now: number) {
    if (range.join() !== this.range.join())
      this.chart.setSelect({ left: 0, top: 0, width: 0, height: 0 }, false);
    [this.range, this.now] = [range, now];
    const { times = [], values = [] } = series ?? {};
    const first = Math.max(
      0,
      times.findLastIndex((time) => time <= range[0]),
    );
    const end = times.findLastIndex((time) => time < range[1]) + 2;
    this.chart.setData(
      times.length > 0 ? [times.slice(first, end), values.slice(first, end)] : [range, [null, null]],
    );
  }

  dispose() {
    this.resizing.disconnect();
    this.chart.destroy();
  }

  /** The present, the moments of trouble, and the ends of the scale. */
  private annotate(isFlag: boolean) {
    const { ctx, bbox, scales, data } = this.chart;
    const pixel = uPlot.pxRatio;
    const rule = (time: number | null, color: string) => {
      if (time === null || time < this.range[0] || time > this.range[1]) return;
      ctx.fillStyle = color;
      ctx.fillRect(Math.round(this.chart.valToPos(time, "x", true)), 0, pixel, ctx.canvas.height);
    };
    ctx.save();
    rule(this.now, NOW);
    for (const { time } of problems.peek()) rule(time, TROUBLE);
    Object.assign(ctx, {
      fillStyle: INK,
      font: FONT.replace("10", String(10 * pixel)),
      textAlign: "left",
      textBaseline: "middle",
    });
    const x = bbox.left + bbox.width + 6 * pixel;
    if (!isFlag && data[1]?.some((value) => value !== null)) {
      const [low, high] = [scales.y?.min ?? 0, scales.y?.max ?? 0];
      const text = (end: number) => formatNumber(Math.abs(end) < (high - low) / 1000 ? 0 : end, 3);
      ctx.fillText(text(high), x, bbox.top + 3 * pixel);
      ctx.fillText(text(low), x, bbox.top + bbox.height - 3 * pixel);
    }
    ctx.restore();
  }
}

/** Wide enough that rounding errors look flat. */
function spread(low: number | null, high: number | null): Range {
  if (low === null || high === null) return [0, 1];
  const size = Math.max(Math.abs(low), Math.abs(high));
  if (high - low > Math.max(size * 1e-6, 1e-9)) return [low, high];
  return size < 1e-9 ? [-1, 1] : [low - size / 10, high + size / 10];
}

import { useSignal } from "@preact/signals";
import { formatTime } from "../format";
import { seekTo } from "../panels/Problems";
import { source } from "../source/source";
import { extent, problems, scene, status } from "../state";

export function Timeline() {
  /** The thumb stays under the pointer while the run catches up. */
  const wanted = useSignal<number>();
  const { tick } = scene.value!;
  const [{ time, horizon }, end] = [status.value, Math.max(extent.value, tick)];
  const percent = (moment: number) => `${(100 * moment) / end}%`;
  return (
    <div class="timeline">
      <span>0 s</span>
      <div class="track" style={{ "--reached": percent(horizon), "--now": percent(wanted.value ?? time) }}>
        <input
          class="scrubber"
          type="range"
          aria-label="Timeline"
          max={Math.ceil(end / tick - 1e-6)}
          value={Math.round((wanted.value ?? time) / tick)}
          onInput={({ currentTarget }) => source.seek((wanted.value = currentTarget.valueAsNumber * tick))}
          onChange={() => (wanted.value = undefined)}
          onPointerUp={() => (wanted.value = undefined)}
        />
        {problems.value.map(
          (problem) =>
            problem.time !== null && (
              <button
                class="flag"
                style={{ left: percent(problem.time) }}
                title={problem.message}
                onClick={() => seekTo(problem)}
              />
            ),
        )}
      </div>
      <span>{formatTime(end, end / 100)}</span>
    </div>
  );
}

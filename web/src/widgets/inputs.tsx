/** Widgets that write a signal. In a replay they only show it. */

import { formatNumber } from "../format";
import { source, useWatch } from "../source/source";
import { values } from "../state";
import type { Props } from ".";

function useSignalNamed(name: string) {
  useWatch([name]);
  return [values.value.get(name), (value: unknown) => source.steering?.set(name, value)] as const;
}

export function Button({ label, control }: Props<"button">) {
  const [value, set] = useSignalNamed(control.signal);
  const isActivation = ({ key, repeat }: KeyboardEvent) => (key === " " || key === "Enter") && !repeat;
  return (
    <button
      aria-label={label}
      aria-pressed={Boolean(value)}
      disabled={!source.steering}
      onPointerDown={({ currentTarget, pointerId }) => (
        currentTarget.setPointerCapture(pointerId),
        set(true)
      )}
      onPointerUp={() => set(false)}
      onPointerCancel={() => set(false)}
      onKeyDown={(event) => isActivation(event) && set(true)}
      onKeyUp={(event) => isActivation(event) && set(false)}
    >
      {value ? "Held" : "Hold"}
    </button>
  );
}

export function Switch({ label, control }: Props<"switch">) {
  const [value, set] = useSignalNamed(control.signal);
  return (
    <button
      aria-label={label}
      aria-pressed={Boolean(value)}
      disabled={!source.steering}
      onClick={() => set(!value)}
    >
      {value ? "On" : "Off"}
    </button>
  );
}

export function Knob({ label, control: { signal, min, max } }: Props<"knob">) {
  const [value, set] = useSignalNamed(signal);
  const number = Number(value ?? min);
  return (
    <>
      <input
        type="range"
        aria-label={label}
        min={min}
        max={max}
        step="any"
        value={number}
        disabled={!source.steering}
        onInput={({ currentTarget }) => set(currentTarget.valueAsNumber)}
      />
      <output>{formatNumber(number, 3)}</output>
    </>
  );
}

/** Every signal, to search, set, force and plot. */

import { useSignal, useSignalEffect } from "@preact/signals";
import { useEffect, useRef } from "preact/hooks";
import { formatValue } from "../format";
import type { SignalInfo } from "../protocol/run";
import { complain } from "../source/http";
import { source, useWatch } from "../source/source";
import { forced, owns, plotted, scene, selectedThing, selection, values } from "../state";
import { IconButton } from "../ui/Icon";
import { Rows } from "../ui/Rows";
import { togglePlot } from "./Plots";

/** With a thing selected, only its own signals and the tags that concern it. */
async function find(filter: string) {
  const [name, thing] = [selection.value, selectedThing.value];
  if (!name || !thing) return source.search(filter);
  const answers = await Promise.all(
    [name, ...(thing.signals ?? [])].map((word) => source.search(`${word} ${filter}`)),
  );
  const own = answers
    .flatMap(({ variables }) => variables)
    .filter((signal) => owns({ ...thing, id: name }, signal.name));
  const tagsFirst = own.sort((a, b) => Number(a.name.includes(".")) - Number(b.name.includes(".")));
  return {
    variables: [...new Map(tagsFirst.map((signal) => [signal.name, signal])).values()],
    truncated: false,
  };
}

export function Signals() {
  const filter = useSignal("");
  const found = useSignal<Awaited<ReturnType<typeof find>>>();
  useSignalEffect(() => {
    void scene.value;
    let isLatest = true;
    find(filter.value).then((answer) => isLatest && (found.value = answer), complain);
    return () => (isLatest = false);
  });
  const { variables = [], truncated = false } = found.value ?? {};
  return (
    <>
      <div class="search">
        {selection.value && (
          <IconButton
            class="chip"
            icon="close"
            label="Show all signals"
            text={selection.value}
            onClick={() => (selection.value = undefined)}
          />
        )}
        <input
          type="search"
          placeholder="Search signals"
          onInput={({ currentTarget }) => (filter.value = currentTarget.value)}
        />
      </div>
      {found.value && variables.length === 0 && <p class="empty">No signal matches.</p>}
      <Rows count={variables.length} height={25}>
        {(first, end) => <InSight signals={variables.slice(first, end)} />}
      </Rows>
      {truncated && <p class="empty">There are more: search to find them.</p>}
    </>
  );
}

function InSight({ signals }: { signals: SignalInfo[] }) {
  useWatch(signals.map(({ name }) => name));
  return signals.map((signal) => <Row key={signal.name} {...signal} />);
}

function Row({ name, type, settable }: SignalInfo) {
  const isEditing = useSignal(false);
  const [value, isForced] = [values.value.get(name), forced.value.has(name)];
  const steering = settable ? source.steering : undefined;
  const write = (to: unknown) => steering?.[isForced ? "force" : "set"](name, to);
  const typed = typeof value === "string" ? value.replace(/^'(.*)'$/s, "$1") : value;
  return (
    <div class={`row signal ${isForced ? "forced" : ""}`} data-signal={name}>
      <span class="name" title={`${name} : ${type}`}>
        {name}
      </span>
      {isEditing.value ? (
        <Editor
          text={String(typed)}
          label={name}
          onDone={(text) => ((isEditing.value = false), text !== undefined && write(text))}
        />
      ) : (
        <button
          class={`value ${String(value === true)}`}
          disabled={!steering}
          title={steering && `Set this ${type}`}
          onClick={() => (typeof value === "boolean" ? write(!value) : (isEditing.value = true))}
        >
          {formatValue(value)}
        </button>
      )}
      {source.steering && (
        <IconButton
          icon="lock"
          label={isForced ? "Release" : "Force"}
          pressed={isForced}
          disabled={!steering}
          onClick={() => (isForced ? steering?.release(name) : steering?.force(name, typed))}
        />
      )}
      <IconButton
        icon="plot"
        label="Plot"
        pressed={plotted.value.includes(name)}
        disabled={/^W?STRING/.test(type)}
        onClick={() => togglePlot(name)}
      />
    </div>
  );
}

/** Enter takes the text; Escape or a click elsewhere drops it. */
function Editor({
  text,
  label,
  onDone,
}: {
  text: string;
  label: string;
  onDone: (text?: string) => unknown;
}) {
  const input = useRef<HTMLInputElement>(null);
  useEffect(() => {
    input.current!.value = text;
    input.current!.focus();
    input.current!.select();
  }, []);
  const onKeyDown = ({ key }: KeyboardEvent) => {
    if (key === "Enter" || key === "Escape") onDone(key === "Enter" ? input.current!.value : undefined);
  };
  return <input class="value" ref={input} aria-label={label} onKeyDown={onKeyDown} onBlur={() => onDone()} />;
}

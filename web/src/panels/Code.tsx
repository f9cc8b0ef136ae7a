/** The source files. In Structured Text each name is followed by its value. */

import { type Signal, useSignal, useSignalEffect } from "@preact/signals";
import { useMemo } from "preact/hooks";
import { baseName, formatValue } from "../format";
import type { Listing } from "../protocol/scene";
import { useWatch } from "../source/source";
import { forced, problems, scene, spotlight, values } from "../state";
import { Rows } from "../ui/Rows";
import { highlight, type Token } from "./highlight";

/** A name with its members and constant indices, as `crates/sim/src/view/listing.rs` finds them. */
const PATH = /([\p{L}\p{N}_]+(?:\.[\p{L}\p{N}_]+|\[[\d,]*\])*)/u;

export function Code() {
  const { listings } = scene.value!;
  const chosen = useSignal<string>();
  useSignalEffect(() => void (chosen.value = spotlight.value?.file));
  const worth = (listing: Listing) =>
    listing.mentions.length * (listing.blocks.length > 0 ? 100 : 1) + listings.indexOf(listing) / 100;
  const listing =
    listings.find(({ name }) => name === chosen.value) ??
    listings.toSorted((a, b) => worth(b) - worth(a))[0]!;
  return (
    <>
      <div class="files">
        {listings.map(({ name }) => (
          <button title={name} aria-pressed={name === listing.name} onClick={() => (chosen.value = name)}>
            {baseName(name)}
          </button>
        ))}
      </div>
      <File key={listing.name} listing={listing} />
    </>
  );
}

function File({ listing }: { listing: Listing }) {
  const lines = useMemo(() => highlight(listing.name, listing.text), [listing]);
  /** By block, the instance whose values are shown. */
  const instances = useSignal<Record<number, string>>({});
  const place = spotlight.value;
  const focus = useMemo(() => (place?.file === listing.name ? { row: place.line - 1 } : undefined), [place]);
  return (
    <Rows class="code" count={lines.length} height={20} focus={focus}>
      {(first, end) => (
        <Lines listing={listing} lines={lines.slice(first, end)} first={first + 1} instances={instances} />
      )}
    </Rows>
  );
}

interface LinesProps {
  listing: Listing;
  lines: Token[][];
  first: number;
  instances: Signal<Record<number, string>>;
}

function Lines({ listing, lines, first, instances }: LinesProps) {
  const owner = (block: number) => instances.value[block] ?? listing.blocks[block]?.instances[0];
  const mentions = listing.mentions
    .filter(({ line }) => line >= first && line < first + lines.length)
    .map(({ line, path, block }) => ({
      line,
      path,
      signal: block === null ? path : `${owner(block)}.${path}`,
    }));
  useWatch(mentions.map(({ signal }) => signal));
  return lines.map((tokens, at) => {
    const number = first + at;
    const unseen = new Map(
      mentions.filter(({ line }) => line === number).map(({ path, signal }) => [path, signal]),
    );
    const withValue = (text: string) => {
      const signal = unseen.get(text);
      unseen.delete(text);
      return signal ? <Live text={text} signal={signal} /> : text;
    };
    const problem = problems.value.find(({ file, line }) => file === listing.name && line === number);
    const block = listing.blocks.findIndex(({ line, instances }) => line === number && instances.length > 1);
    return (
      <div class={`line ${problem?.severity ?? ""}`} key={number} title={problem?.message}>
        <span class="gutter">{number}</span>
        {tokens.map(({ text, kind }) =>
          kind ? <span class={kind}>{text}</span> : text.split(PATH).map(withValue),
        )}
        {block >= 0 && (
          <select
            aria-label="Instance"
            value={owner(block)}
            onChange={({ currentTarget }) =>
              (instances.value = { ...instances.value, [block]: currentTarget.value })
            }
          >
            {listing.blocks[block]!.instances.map((name) => (
              <option>{name}</option>
            ))}
          </select>
        )}
        {problem && <span class="remark">{problem.message}</span>}
      </div>
    );
  });
}

/** A BOOL lights up where it stands; any other value follows its name. */
function Live({ text, signal }: { text: string; signal: string }) {
  const value = values.value.get(signal);
  const isFlag = typeof value === "boolean";
  return (
    <span
      class={`live ${isFlag ? String(value) : ""} ${forced.value.has(signal) ? "forced" : ""}`}
      title={`${signal} = ${formatValue(value)}`}
    >
      {text}
      {!isFlag && value !== undefined && <output>{formatValue(value)}</output>}
    </span>
  );
}

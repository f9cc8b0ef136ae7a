/** What a key that names something can be set to. */

import { source } from "../../source/source";
import { scene } from "../../state";
import { find, keysOf, type Path, textAt } from "../../yaml/tree";
import { isComponent, type Item, type Scope } from "./items";
import { type Form, partKinds } from "./schema";

export interface Choice {
  value: string;
  note?: string;
}

type Names =
  "bodies" | "joints" | "anchors" | "nodes" | "sources" | "tasks" | "parts" | "materials" | "kinds";

const BODY_KINDS = ["body", "static", "kinematic", "actuator", "conveyor"];
const NODES = ["tanks", "junctions", "supplies", "nozzles", "masses"];

/** The kind of thing in the scene that the key at `path` names, if any. */
export function namesAt(
  { section, path: own }: Pick<Item, "section" | "path">,
  path: Path,
): Names | undefined {
  const key = String(path.at(-1));
  if (path.some((step) => ["pins", "params", "properties", "fields", "set", "force"].includes(String(step))))
    return;
  if (section === "welds") return key === "a" || key === "b" ? "anchors" : undefined;
  if (own[0] === "process" && ["from", "to", "in", "a", "b"].includes(key)) return "nodes";
  if (["on", "body", "body2", "carrier", "a", "b", "thing"].includes(key)) return "bodies";
  if (key === "joint" || key === "joint2") return "joints";
  return (
    {
      board: "parts",
      source: "sources",
      task: "tasks",
      material: "materials",
      use: "kinds",
      extends: "kinds",
    } as const
  )[key];
}

/** As `scope` writes a name of the scene. */
export function localName(scope: Scope, name: string): string {
  if (isComponent(scope)) return scope.items.find((item) => item.name === name)?.id ?? name;
  return name.startsWith(scope.prefix) ? name.slice(scope.prefix.length) : `/${name}`;
}

export function namesOf(scope: Scope, names: Names): Choice[] {
  const listed = (...sections: string[]) =>
    scope.items.flatMap(({ id, section }) =>
      id && sections.includes(section) ? [{ value: id, note: section }] : [],
    );
  const drawn = (kinds: string[]) =>
    (scene.value?.things ?? []).filter(({ id, kind }) => kinds.includes(kind) && !id.includes(" "));
  const local = ({ id, kind }: { id: string; kind: string }) => ({ value: localName(scope, id), note: kind });
  switch (names) {
    case "bodies":
      return isComponent(scope) ? listed("bodies") : drawn(BODY_KINDS).map(local);
    case "joints":
      return isComponent(scope)
        ? listed("constraints")
        : [...drawn(["fixed"]), ...drawn(["hinge", "slider"])].map(local);
    case "anchors":
      return drawn(BODY_KINDS).flatMap(({ id, anchors = [] }) =>
        anchors.map((anchor) => ({ value: `${localName(scope, id)}.${anchor.id}` })),
      );
    case "nodes":
      return listed(...NODES);
    case "materials": {
      const builtIn = scope.form.keys.physics?.keys.materials?.description.match(/(?<=`)\w+(?=`)/g) ?? [];
      return [...keysOf(find(scope.root, "physics", "materials")), ...builtIn].map((value) => ({ value }));
    }
    case "kinds":
      return Object.keys(partKinds()).flatMap((value) => (value.includes(".") ? [] : [{ value }]));
    default:
      return listed(names);
  }
}

/** Tags, which have no dot, come first. */
async function signals(scope: Scope, typed: string, isWritten: boolean): Promise<Choice[]> {
  const { variables } = await source.search(typed);
  const sorted = variables.toSorted((a, b) => Number(a.name.includes(".")) - Number(b.name.includes(".")));
  return sorted
    .filter(({ settable }) => settable || !isWritten)
    .map(({ name, type }) => ({ value: localName(scope, name), note: type }));
}

export type Offer = (typed: string) => Choice[] | Promise<Choice[]>;

/** For the value at `path` in an item. */
export function offerFor(item: Item, path: Path, form: Form): Offer | undefined {
  const [{ scope, section, node }, key, outer] = [item, String(path.at(-1)), String(path.at(-2))];
  const names = namesAt(item, path);
  if (names) {
    const floor = section === "contacts" ? [{ value: "floor" }] : [];
    return () => [...floor, ...namesOf(scope, names).filter(({ value }) => value !== textAt(node, "id"))];
  }
  const isTag =
    /(^|_)tag$/.test(key) || ["reads", "release"].includes(outer) || (section === "links" && key === "to");
  const isRead = form.name === "Value" || key === "signal" || (section === "links" && key === "from");
  return isTag || isRead ? (typed) => signals(scope, typed, isTag) : undefined;
}

/** For a new key of the map at `path`. */
export function offerForKeys({ scope, section }: Item, path: Path): Offer | undefined {
  const key = String(path.at(-1));
  if (key === "set" || key === "force") return (typed) => signals(scope, typed, true);
  const known =
    key === "surface"
      ? ["IrReflectance"]
      : section === "zones"
        ? ["Temperature", "Humidity", "Pressure", "Lux"]
        : [];
  return known.length > 0 ? () => known.map((value) => ({ value })) : undefined;
}

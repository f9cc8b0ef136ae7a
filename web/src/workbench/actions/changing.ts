/** Renaming, duplicating and deleting, with all that names the item. */

import { Vector3 } from "three";
import { duplicate as duplicateText, renameKey } from "../../yaml/edit";
import { inline } from "../../yaml/spell";
import { find, type Node, type Path, textAt, toData } from "../../yaml/tree";
import { namesAt } from "../model/choices";
import { type Edit, edit } from "../model/files";
import { freeId, idKey, type Item, pick, pickAt } from "../model/items";
import {
  canMove,
  frameOf,
  frameOfScope,
  leaders,
  move,
  place,
  POINTS,
  poseOf,
  shift,
} from "../model/placing";
import { isForeign, type variantsOf } from "../model/variants";
import { boundsOf } from "../overlay/view";

const FILE_KEYS = /^(use|file|mesh|urdf|firmware|programs|script|netlist|eeprom|libraries)$/;

const escaped = (text: string) => text.replace(/[^\w]/g, "\\$&");

/** Everything that is written under `node`, with its path, the innermost first. */
function* descendants(node: Node | undefined, path: Path = []): Generator<[Path, Node]> {
  for (const [index, child] of node?.isAlias ? [] : (node?.children.entries() ?? [])) {
    const own = [...path, child.key?.text ?? index];
    yield* descendants(child, own);
    yield [own, child];
  }
}

/** The keys of other items that name `target`, or one of its anchors, bodies or joints. */
function mentions(target: Item): { item: Item; path: Path }[] {
  if (!target.id) return [];
  const isOwn = new RegExp(`^${escaped(target.id)}($|[.[])`);
  const isKept = (item: Item) => item === target || (item.section === "tests" && target.section !== "tests");
  return target.scope.items.flatMap((item) =>
    [...descendants(isKept(item) ? undefined : item.node)]
      .filter(([path, { text }]) => text && isOwn.test(text) && isReference(item, path))
      .map(([path]) => ({ item, path })),
  );
}

function isReference(item: Item, path: Path): boolean {
  const names = namesAt(item, path);
  return item.section === "links" || (names !== undefined && names !== "kinds" && names !== "materials");
}

/** Its anchors and signals are renamed too, wherever the same file names them. */
export function rename(item: Item, id: string) {
  const { scope, path, id: old = "" } = item;
  const saved = edit(`rename ${old}`, (edit) => {
    const signal = new RegExp(`(?<![\\w.])${escaped(old)}(?=\\.[A-Za-z_]|\\[)`, "g");
    for (const other of idKey(item.form) === "name" ? [] : scope.items) {
      for (const [own, { text, key }] of descendants(other.node)) {
        const at = [...other.path, ...own];
        const renamed = text === old && isReference(other, own) ? id : text?.replace(signal, () => id);
        if (renamed !== text && !own.some((step) => FILE_KEYS.test(String(step))))
          edit.set(scope.file, at, renamed);
        const isTypedInto = key?.text === old && own.at(-2) === "type" && item.section === "parts";
        const name = isTypedInto ? id : key?.text.replace(signal, () => id);
        if (name !== key?.text) edit.apply(scope.file, (doc) => renameKey(doc, at, name!));
      }
    }
    edit.set(scope.file, [...path, idKey(item.form)!], id);
  });
  pickAt(scope.file, path, scope);
  return saved;
}

/** The copy stands beside the first. */
export function duplicate(item: Item) {
  if (!item.section) return;
  const { scope, path, id, form, node, section } = item;
  const copy = { ...item, path: path.with(-1, (path.at(-1) as number) + 1) };
  void edit(`duplicate ${item.name}`, (edit) => {
    edit.apply(scope.file, (doc) => duplicateText(doc, path));
    if (id) edit.set(scope.file, [...copy.path, idKey(form)!], freeId(scope, id));
    if (section === "include")
      edit.set(
        scope.file,
        [...copy.path, "prefix"],
        `copy${scope.items.length}_${textAt(node, "prefix") ?? ""}`,
      );
    const isBound = POINTS.some((key) => inline(toData(find(node, key))).includes("${"));
    const step = Math.ceil(boundsOf(item).getSize(new Vector3()).z * 120) / 100;
    if (canMove(item) && section !== "constraints" && !isBound)
      move(edit, copy, shift(new Vector3(0, 0, step)));
  });
  pickAt(scope.file, copy.path, scope);
}

/** Writes where an item is now into its own keys, so that it stays when its weld or its carrier goes. */
export function settle(edit: Edit, item: Item, isDismounted = false) {
  if ("pos" in item.form.keys)
    place(edit, item, poseOf(item), isDismounted ? frameOfScope(item.scope) : frameOf(item));
}

/** What cannot be without it goes too, and what rode on it stays where it is. */
export function remove(target: Item) {
  if (!target.section) return;
  const { file, items } = target.scope;
  void edit(`delete ${target.name}`, (edit) => {
    const doomed = new Set([target]);
    const isNeeded = ({ form, section }: Item, path: Path) =>
      form.required.includes(String(path[0])) || section === "constraints" || section === "inputs";
    for (const gone of doomed) {
      for (const { item, path } of mentions(gone).reverse()) {
        if (isNeeded(item, path)) doomed.add(item);
        else edit.set(file, [...item.path, ...(path.length > 1 ? path.slice(0, -1) : path)], undefined);
      }
    }
    for (const [follower, leader] of leaders.value) {
      if (doomed.has(leader) && !doomed.has(follower) && follower.scope === target.scope)
        settle(edit, follower, !edit.find(file, [...follower.path, "on"]));
    }
    for (const { path } of items.filter((item) => doomed.has(item)).reverse())
      edit.set(file, path, undefined);
  });
  pick(undefined);
}

type Variants = NonNullable<ReturnType<typeof variantsOf>>;

/** Gives a shape or a joint another type: the keys of the old one go, and those of the new one come. */
export function changeVariant(item: Item, path: Path, { key, variants }: Variants, to: string) {
  const [{ file }, at] = [item.scope, [...item.path, ...path]];
  return edit(`set ${key}`, (edit) => {
    const present = edit.find(file, at)?.children.map(({ key }) => key?.text ?? "") ?? [];
    edit.set(file, [...at, key], to);
    for (const key of present.filter((key) => isForeign(variants, to, key)))
      edit.set(file, [...at, key], undefined);
    for (const [key, value] of Object.entries(variants[to] ?? {}))
      if (value !== null && !present.includes(key)) edit.set(file, [...at, key], value);
  });
}

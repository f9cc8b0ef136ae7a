/** Widgets that show numbers from the frame. */

import { formatQuantity } from "../format";
import type { Reading } from "../protocol/scene";
import { frame } from "../state";
import type { Props } from ".";

const read = ({ value, unit }: Reading) => formatQuantity(frame.value.number(value), unit);

export function Meter({ label, control }: Props<"meter">) {
  return <output aria-label={label}>{read(control.reading)}</output>;
}

export function Table({ control: { columns, rows } }: Props<"table">) {
  const texts = rows.map((row) => row.map((cell) => (typeof cell === "string" ? cell : read(cell))));
  const isUsed = columns.map((_, column) => texts.some((row) => row[column]));
  return (
    <table>
      <thead>
        <tr>{columns.map((title, column) => isUsed[column] && <th>{title}</th>)}</tr>
      </thead>
      <tbody>
        {texts.map((row) => (
          <tr>{row.map((text, column) => isUsed[column] && <td>{text}</td>)}</tr>
        ))}
      </tbody>
    </table>
  );
}

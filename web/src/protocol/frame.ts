/** One moment of the machine. The layout is set out in `crates/sim/src/view/frame.rs`. */

import type { NumberId, SectionId } from "./scene";

const decoder = new TextDecoder();
const WORDS_PER_PLACEMENT = 9;

export class Frame {
  private readonly sections: Uint8Array[] = [];
  private readonly numbers: Float32Array;

  constructor(private readonly bytes: Uint8Array = new Uint8Array()) {
    const view = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
    for (let at = 0; at < bytes.length;) {
      const length = view.getUint32(at, true);
      this.sections.push(bytes.subarray(at + 4, at + 4 + length));
      at += 4 + Math.ceil(length / 4) * 4;
    }
    this.numbers = this.array(1);
  }

  number(id: NumberId): number {
    return this.numbers[id] ?? NaN;
  }

  array(id: SectionId): Float32Array {
    const bytes = this.sections[id] ?? new Uint8Array();
    return new Float32Array(bytes.buffer, bytes.byteOffset, bytes.length / 4);
  }

  text(id: SectionId): string {
    return decoder.decode(this.sections[id]);
  }

  /** `numbers` holds a position from index `at`, and then a quaternion. */
  forEachPlacement(visit: (thing: number, serial: number, numbers: Float32Array, at: number) => void) {
    const numbers = this.array(0);
    const words = new Uint32Array(numbers.buffer, numbers.byteOffset, numbers.length);
    for (let at = 0; at < words.length; at += WORDS_PER_PLACEMENT) {
      visit(words[at]!, words[at + 1]!, numbers, at + 2);
    }
  }

  equals({ bytes }: Frame): boolean {
    return bytes.length === this.bytes.length && bytes.every((byte, at) => byte === this.bytes[at]);
  }
}

/** Splits a message into its JSON and the frames after it. */
export function unpack(buffer: ArrayBuffer): [unknown, Uint8Array] {
  const length = new DataView(buffer).getUint32(0, true);
  return [JSON.parse(decoder.decode(new Uint8Array(buffer, 4, length))), new Uint8Array(buffer, 4 + length)];
}

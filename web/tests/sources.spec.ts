import { expect, type Page } from "@playwright/test";
import { Bench } from "./bench";
import { test } from "./twinstep";

test.use({ viewport: { width: 1280, height: 760 } });

const FLOOR = "physics: {floor: true, bodies: [{id: crate, half: [0.1, 0.1, 0.1], pos: [0, 0.1, 0]}]}\n";

/** In the Code panel, in place of all that the file holds. */
async function retype(page: Page, bench: Bench, file: string, text: string) {
  await page.locator(".files").getByRole("button", { name: file }).click();
  await page.locator(`.cm-content[aria-label="${file}"]`).click();
  await page.keyboard.press("Control+a");
  await page.keyboard.insertText(text);
  await bench.key("Control+s");
}

test("a URDF that is chosen with its mesh becomes a robot whose arm falls", async ({ page, twinstep }) => {
  const bench = new Bench(page, twinstep);
  const urdf = `<robot name="crane">
  <link name="mast"/>
  <link name="jib">
    <inertial><origin xyz="0.5 0 0"/><mass value="1"/><inertia ixx="0.25" iyy="0.25" izz="0.25"/></inertial>
    <visual><geometry><mesh filename="jib.obj"/></geometry></visual>
  </link>
  <joint name="luff" type="continuous">
    <parent link="mast"/><child link="jib"/><origin xyz="0 0 1"/><axis xyz="0 1 0"/>
  </joint>
</robot>`;
  const mesh = "v 0 0 0\nv 1 0 0\nv 0 0.1 0\nv 0 0 0.1\nf 1 3 2\nf 1 2 4\nf 1 4 3\nf 2 3 4\n";
  const file = (name: string, text: string) => ({ name, mimeType: "text/plain", buffer: Buffer.from(text) });
  twinstep.write("yard.yaml", FLOOR);
  await twinstep.serve("yard.yaml");
  await page.getByRole("tab", { name: "Palette" }).click();
  const chosen = [file("my crane.urdf", urdf), file("jib.obj", mesh)];
  await bench.edit(() => page.locator(".palette input[type=file]").setInputFiles(chosen));

  await expect(bench.field("urdf")).toHaveValue("my crane.urdf");
  expect([twinstep.text("my crane.urdf"), twinstep.text("jib.obj")]).toEqual([urdf, mesh]);
  expect(twinstep.text("yard.yaml")).not.toContain("jib.obj");
  await twinstep.api("runtime/seek", { time: 0.01 });
  // m g r / (I + m r²) for 10 ms.
  expect(await twinstep.read("my_crane.luff.velocity")).toBeCloseTo((0.01 * 9.81 * 0.5) / 0.5, 4);
});

test("a new Uno's sketch and its header are edited and built, and a mistake shows on its line", async ({
  page,
  twinstep,
}) => {
  test.slow();
  const bench = new Bench(page, twinstep);
  const level = async (pin: string) => (
    await twinstep.api("runtime/seek", { time: 0.005 }),
    twinstep.read(pin)
  );
  const sketch = '#include "pins.h"\nvoid setup() { pinMode(LAMP, INPUT_PULLUP); }\nvoid loop() {}\n';
  twinstep.write("pins.h", "#define LAMP 7\n");
  twinstep.write("desk.yaml", `${FLOOR}inputs: []\n`);
  await twinstep.serve("desk.yaml");
  await bench.add("arduino-uno");
  await bench.button("Edit uno.ino").click();

  await retype(page, bench, "uno.ino", sketch.replace("loop() {}", "loop() { blink(); }"));
  await expect(page.locator(".squiggle").first()).toContainText("void");
  await expect(page.locator(".remark")).toContainText("'blink' was not declared");
  await retype(page, bench, "uno.ino", sketch);
  expect([await level("uno.D7"), await level("uno.D8")]).toEqual([true, false]);
  await retype(page, bench, "pins.h", "#define LAMP 8\n");
  expect([await level("uno.D7"), await level("uno.D8")]).toEqual([false, true]);
});

test("a board's new id goes into what is typed to it and what it must print", async ({ page, twinstep }) => {
  const bench = new Bench(page, twinstep);
  twinstep.write("idle.js", ";");
  twinstep.write(
    "desk.yaml",
    `parts: [{id: board, use: espruino, firmware: idle.js}]
inputs: [{at: 0, type: {board: "print(6 * 7)\\n"}}]
tests: [{name: it answers, for: 10ms, expect: [{prints: "42", board: board}]}]
`,
  );
  await twinstep.serve("desk.yaml");
  await bench.select("board");
  await bench.type("id", "brain");
  expect(twinstep.run("test", "desk.yaml")).toBe(0);
});

test("a netlist is added and typed in, and a part's pins are offered its nets", async ({
  page,
  twinstep,
}) => {
  const bench = new Bench(page, twinstep);
  twinstep.write("desk.yaml", `${FLOOR}parts: [{id: meter, use: multimeter, pos: [0.3, 0, 0]}]\n`);
  await twinstep.serve("desk.yaml");
  await page.getByRole("tab", { name: "Inspector" }).click();
  await bench.press("Add a netlist");
  expect(twinstep.text("desk.yaml")).toContain("netlist: desk.cir");
  await retype(page, bench, "desk.cir", "A divider\nV1 supply 0 9\nR1 supply tap 2k\nR2 tap 0 1k\n");

  await bench.select("meter");
  await bench.pick("Pin plus", "tap");
  await bench.pick("Pin minus", "0");
  expect(await twinstep.read("meter.reading")).toBeCloseTo(3, 2);
});

test("a key that takes a tag lists the program's, and leaves out what cannot be written", async ({
  page,
  twinstep,
}) => {
  const bench = new Bench(page, twinstep);
  twinstep.write(
    "main.st",
    "VAR_GLOBAL crate_here, crate_seen : BOOL; END_VAR VAR_GLOBAL CONSTANT crate_count : INT := 1; END_VAR\n" +
      "PROGRAM Main ; END_PROGRAM",
  );
  twinstep.write(
    "line.yaml",
    `tasks: [{name: Main, programs: [main.st]}]
physics:
  bodies: [{id: crate, half: [0.1, 0.1, 0.1]}]
  sensors: [{tag: crate_here, min: [-1, -1, -1], max: [1, 1, 1]}]
`,
  );
  await twinstep.serve("line.yaml");
  await bench.select("crate_here");
  await bench.field("tag").fill("crate");
  const options = page.getByRole("listbox").getByRole("option");
  await expect(options).toHaveText([/^crate_here/, /^crate_seen/, /^crate\.mass/, /^crate_here\.delay/]);
  await bench.edit(() => options.nth(1).click());
  expect([await twinstep.read("crate_here"), await twinstep.read("crate_seen")]).toEqual([false, true]);
});

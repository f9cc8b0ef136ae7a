import { pathToFileURL } from "node:url";
import { expect } from "@playwright/test";
import { test, valueOf } from "./twinstep";

test.use({ offline: true });

test("a failed test's report opens offline at the moment of failure", async ({ page, twinstep }) => {
  expect(twinstep.run("test", "cell.yaml", "--param", "program=timed.st", "--report", "report")).toBe(1);
  await page.goto(pathToFileURL(twinstep.path("report/index.html")).href);
  await page.getByRole("link", { name: "the crates never meet" }).click();
  await expect(page.locator(".label.trouble")).toContainText("crash should never be true");
  await expect(valueOf(page, "crash")).toHaveText("TRUE");
  await expect(page.locator('[data-plot="crash"] canvas')).toBeVisible();
  await page.keyboard.press("ArrowLeft");
  await expect(valueOf(page, "crash")).toHaveText("FALSE");

  const { x, y, width, height } = (await page.locator('[data-plot="crash"] .u-over').boundingBox())!;
  await page.mouse.move(x + width / 4, y + height / 2);
  await page.mouse.down();
  await page.mouse.move(x + width / 2, y + height / 2, { steps: 2 });
  await page.mouse.up();
  await expect(page.getByRole("button", { name: "zoomed" })).toBeVisible();
});

test("an exported run plays to its end, and markup in a scene stays text", async ({ page, twinstep }) => {
  const markup = "</script><i id=planted>";
  twinstep.write(
    "note.st",
    `VAR_GLOBAL note : STRING := '${markup}'; n : INT; END_VAR PROGRAM P n := n + 1; END_PROGRAM`,
  );
  twinstep.write(
    "note.yaml",
    `{for: 300ms, tasks: [{name: T, programs: [note.st]}], tests: [{name: "${markup}", expect: [never: n = 9]}]}`,
  );
  expect(twinstep.run("run", "note.yaml", "--out", "run.html")).toBe(0);
  await page.goto(pathToFileURL(twinstep.path("run.html")).href);
  await page.getByRole("button", { name: "Run" }).click();
  await expect(valueOf(page, "n")).toHaveText("30");
  await expect(valueOf(page, "note")).toHaveText(`'${markup}'`);

  expect(twinstep.run("test", "note.yaml", "--report", "report")).toBe(1);
  await page.goto(pathToFileURL(twinstep.path("report/index.html")).href);
  await page.getByRole("link", { name: markup }).click();
  await expect(page.locator(".banner")).toContainText(markup);
  await expect(page.locator("#planted")).toHaveCount(0);
});

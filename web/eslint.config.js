import js from "@eslint/js";
import { defineConfig } from "eslint/config";
import typescript from "typescript-eslint";

const markup = "text from a scene must stay text";

export default defineConfig({
  files: ["**/*.{ts,tsx}"],
  extends: [js.configs.recommended, typescript.configs.recommendedTypeChecked],
  languageOptions: { parserOptions: { projectService: true } },
  rules: {
    "no-restricted-syntax": [
      "error",
      { selector: "JSXIdentifier[name='dangerouslySetInnerHTML']", message: markup },
      { selector: "Identifier[name=/^(innerHTML|outerHTML|insertAdjacentHTML)$/]", message: markup },
    ],
  },
});

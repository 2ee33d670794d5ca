import js from "@eslint/js";
import reactHooks from "eslint-plugin-react-hooks";
import { defineConfig } from "eslint/config";
import typescript from "typescript-eslint";

/** Keeps a folder from importing `forbidden` ones. `../` would hide the layer, so it is refused. */
function layer(folder, forbidden) {
  const patterns = [
    { regex: "(^|/)\\.\\.(/|$)", message: "Import from another folder through '@/'." },
    {
      regex: `^@/(${forbidden.join("|")})(/|$)`,
      message: "Imports go app → features → ui → api, and never from one feature to another.",
    },
  ];
  return {
    files: [`src/${folder}/**`],
    rules: { "no-restricted-imports": ["error", { patterns }] },
  };
}

export default defineConfig(
  { ignores: ["src/api/schema.d.ts"] },
  js.configs.recommended,
  {
    files: ["**/*.{ts,tsx}"],
    extends: [typescript.configs.strictTypeChecked, reactHooks.configs.flat.recommended],
    languageOptions: { parserOptions: { projectService: true } },
    rules: {
      "@typescript-eslint/restrict-template-expressions": ["error", { allowNumber: true }],
      "@typescript-eslint/no-confusing-void-expression": ["error", { ignoreArrowShorthand: true }],
      "no-restricted-syntax": [
        "error",
        {
          selector: ":matches(JSXIdentifier, Identifier)[name=/^(dangerouslySetI|i)nnerHTML$/]",
          message: "Users' text stays text.",
        },
      ],
    },
  },
  layer("features", ["app", "features"]),
  layer("ui", ["app", "features"]),
  layer("api", ["app", "features", "ui"]),
);

import js from "@eslint/js";
import globals from "globals";

const MARKUP_SINKS = ["innerHTML", "outerHTML", "insertAdjacentHTML", "srcdoc"];

export default [
  { ignores: ["vscode/"] },
  js.configs.recommended,
  {
    languageOptions: { globals: globals["shared-node-browser"] },
    rules: {
      eqeqeq: "error",
      "prefer-const": "error",
      "no-restricted-properties": [
        "error",
        ...MARKUP_SINKS.map((property) => ({ property, message: "Text must stay text: build nodes." })),
      ],
    },
  },
  { files: ["web/src/**"], languageOptions: { globals: globals.browser } },
  { files: ["js/src/node.js", "js/scripts/**", "*/test/**"], languageOptions: { globals: globals.node } },
];

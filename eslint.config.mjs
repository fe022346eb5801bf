import js from "@eslint/js";
import globals from "globals";

export default [
  { ignores: ["build*/", "**/target/", "**/.lake/"] },
  js.configs.recommended,
  {
    rules: {
      eqeqeq: "error",
      "no-eval": "error",
      "no-shadow": "error",
      "no-var": "error",
      "prefer-const": "error",
      // Names from the profiled program must never be parsed as markup.
      "no-restricted-properties": [
        "error",
        ...["innerHTML", "outerHTML", "insertAdjacentHTML"].map((property) => ({ property })),
      ],
    },
  },
  { files: ["report/viewer/**"], languageOptions: { globals: globals.browser } },
  { files: ["tests/viewer/**"], languageOptions: { globals: { ...globals.browser, ...globals.node } } },
];

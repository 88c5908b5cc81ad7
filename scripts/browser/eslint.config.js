import js from "@eslint/js";

// The type checker knows the globals of Node and of the page.
export default [js.configs.recommended, { rules: { "no-undef": "off" } }];

import "./ownership.test.ts";

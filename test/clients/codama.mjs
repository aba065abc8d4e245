// Codama writes a client for each IDL under ./target/idl.

import { rootNodeFromAnchor } from "@codama/nodes-from-anchor";
import { renderVisitor } from "@codama/renderers-js";
import { createFromRoot } from "codama";
import { readFileSync, readdirSync } from "node:fs";

for (const file of readdirSync("target/idl")) {
  const idl = JSON.parse(readFileSync(`target/idl/${file}`, "utf8"));
  const options = { formatCode: false, syncPackageJson: false };
  await createFromRoot(rootNodeFromAnchor(idl)).accept(renderVisitor(idl.metadata.name, options));
}

sbf_resource(. runtime/wasm runtime.mjs)

// What web/work_file.js uses. site/libraries.py bundles it into one file of this name.

export { default as DOMPurify } from "dompurify";
export { strFromU8, strToU8, unzipSync, zipSync } from "fflate";
export { default as localforage } from "localforage";

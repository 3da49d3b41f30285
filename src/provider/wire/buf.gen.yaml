version: v2
inputs:
  - directory: src/provider/wire
plugins:
  - local: protoc-gen-ts_proto
    out: src/provider/wire/generated
    opt:
      - enumsAsLiterals=true
      - unrecognizedEnum=false
      - exportCommonSymbols=false
      - outputJsonMethods=false
      - outputPartialMethods=false
      - annotateFilesWithVersion=false
      - comments=false

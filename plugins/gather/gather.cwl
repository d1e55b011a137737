# Made by `python -m tools.generate`. Do not edit.
cwlVersion: v1.2
class: CommandLineTool
label: Join shards
doc: Join the results of shards and of methods that ran apart into the tables that one run would have written.
hints:
  DockerRequirement: {dockerPull: 'localhost/segassess/gather:0.2.0'}
  ResourceRequirement: {coresMin: 1, ramMin: 4096}
baseCommand: [segassess, gather]
arguments: []
inputs:
  results:
    type:
    - 'null'
    - type: array
      items: Directory
      inputBinding: {prefix: --results=, separate: false}
    label: Results of other stages
    doc: Folder that another stage wrote.
    inputBinding: {}
  tableFormat:
    type:
    - 'null'
    - type: enum
      symbols: [csv, parquet, arrow]
    label: Table format
    doc: 'File format of the tables. Default: csv.'
    inputBinding: {prefix: --tableFormat=, separate: false}
  resultsByShard:
    type:
    - 'null'
    - type: array
      items:
        type: array
        items: Directory
        inputBinding: {prefix: --results=, separate: false}
    label: Results of other stages
    doc: The results of each shard.
    inputBinding: {}
  outDir:
    type: string
    doc: Name of the output folder.
    default: gather
    inputBinding: {prefix: --outDir=, separate: false}
outputs:
  folder:
    type: Directory
    outputBinding: {glob: $(inputs.outDir)}
  files:
    type: File[]
    outputBinding: {glob: $(inputs.outDir)/*.*}

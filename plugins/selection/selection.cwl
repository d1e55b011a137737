# Made by `python -m tools.generate`. Do not edit.
cwlVersion: v1.2
class: CommandLineTool
label: Select metrics
doc: Find the few metrics that carry most of what all of them say, by principal component analysis.
hints:
  DockerRequirement: {dockerPull: 'localhost/segassess/selection:0.2.0'}
  ResourceRequirement: {coresMin: $(inputs.workers), ramMin: 4096}
baseCommand: [segassess, selection]
arguments: [--workers=$(runtime.cores)]
inputs:
  results:
    type:
      type: array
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
  importance:
    type:
    - 'null'
    - type: enum
      symbols: [pca, catboost]
    label: Importance
    doc: 'pca: how much of the variation a metric carries. catboost: how well it tells the methods apart. Default: pca.'
    inputBinding: {prefix: --importance=, separate: false}
  workers: {type: int, label: Workers, doc: Cores that a step asks for., default: 1}
  seed:
    type: long?
    label: Seed
    doc: 'Seed of all random choices. Default: 0.'
    inputBinding: {prefix: --seed=, separate: false}
  outDir:
    type: string
    doc: Name of the output folder.
    default: selection
    inputBinding: {prefix: --outDir=, separate: false}
outputs:
  folder:
    type: Directory
    outputBinding: {glob: $(inputs.outDir)}
  files:
    type: File[]
    outputBinding: {glob: $(inputs.outDir)/*.*}

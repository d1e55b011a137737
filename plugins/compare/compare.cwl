# Made by `python -m tools.generate`. Do not edit.
cwlVersion: v1.2
class: CommandLineTool
label: Compare methods
doc: Rank the methods on each metric, with confidence intervals, and test which pairs really differ.
hints:
  DockerRequirement: {dockerPull: 'localhost/segassess/compare:0.2.0'}
  ResourceRequirement: {coresMin: 1, ramMin: 2048}
baseCommand: [segassess, compare]
arguments: []
inputs:
  results:
    type:
      type: array
      items: Directory
      inputBinding: {prefix: --results=, separate: false}
    label: Results of other stages
    doc: Folder that another stage wrote.
    inputBinding: {}
  metadata:
    type: File?
    label: Metadata
    doc: Table with a row for each image, or for each value of a file-pattern variable.
    inputBinding: {prefix: --metadata=, separate: false}
  filePattern:
    type: string?
    label: File pattern
    doc: 'Read variables from the images'' names, such as img_{well:c+}_{field:d+}.tif. Default: the variables that the measuring
      stages recorded.'
    inputBinding: {prefix: --filePattern=, separate: false}
  tableFormat:
    type:
    - 'null'
    - type: enum
      symbols: [csv, parquet, arrow]
    label: Table format
    doc: 'File format of the tables. Default: csv.'
    inputBinding: {prefix: --tableFormat=, separate: false}
  primary:
    type:
    - 'null'
    - string
    - {type: array, items: string}
    label: Primary metric
    doc: 'The metric that decides which method is best; of several, the mean rank decides. Default: region:f1_iou50, or pixel:f1
      (Dice) where classes are regions such as organs.'
    inputBinding: {prefix: --primary=, separate: false, itemSeparator: ','}
  margin:
    type: double?
    label: Margin
    doc: Also say which methods are no worse than the leader by more than this, on the primary metric.
    inputBinding: {prefix: --margin=, separate: false}
  metrics:
    type:
    - 'null'
    - string
    - {type: array, items: string}
    label: Metrics to compare
    doc: 'Names such as region:f1, area:kl or histogram:*:ks. default: every pixel and region metric, and intersection, ks
      and wasserstein of the core and selected features. The report draws those that you name, and counts such as region:fp
      too. Default: default.'
    inputBinding: {prefix: --metrics=, separate: false, itemSeparator: ','}
  groupBy:
    type:
    - 'null'
    - string
    - {type: array, items: string}
    label: Group by
    doc: 'File-pattern variables or metadata columns that name the independent unit, such as a patient or a well. Default:
      each image or time series. With image, each frame is a unit.'
    inputBinding: {prefix: --groupBy=, separate: false, itemSeparator: ','}
  stratifyBy:
    type:
    - 'null'
    - string
    - {type: array, items: string}
    label: Stratify by
    doc: File-pattern variables or metadata columns, such as a tissue, whose values each get their own results.
    inputBinding: {prefix: --stratifyBy=, separate: false, itemSeparator: ','}
  alpha:
    type: double?
    label: Significance level
    doc: 'Two methods are separated below this p-value. Default: 0.05.'
    inputBinding: {prefix: --alpha=, separate: false}
  seed:
    type: long?
    label: Seed
    doc: 'Seed of all random choices. Default: 0.'
    inputBinding: {prefix: --seed=, separate: false}
  outDir:
    type: string
    doc: Name of the output folder.
    default: compare
    inputBinding: {prefix: --outDir=, separate: false}
outputs:
  folder:
    type: Directory
    outputBinding: {glob: $(inputs.outDir)}
  files:
    type: File[]
    outputBinding: {glob: $(inputs.outDir)/*.*}

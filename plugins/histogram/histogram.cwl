# Made by `python -m tools.generate`. Do not edit.
cwlVersion: v1.2
class: CommandLineTool
label: Feature distributions
doc: Compare the distribution of each object feature in the predictions with the ground truth's, by 38 metrics.
hints:
  DockerRequirement: {dockerPull: 'localhost/segassess/histogram:0.2.0'}
  ResourceRequirement: {coresMin: $(inputs.workers), ramMin: 2048}
baseCommand: [segassess, histogram]
arguments: [--workers=$(runtime.cores)]
inputs:
  gtDir:
    type: Directory
    label: Ground-truth features
    doc: Folder of the ground truth's feature tables.
    inputBinding: {prefix: --gtDir=, separate: false}
  predDir:
    type:
      type: array
      items: Directory
      inputBinding: {prefix: --predDir=, separate: false}
    label: Predicted features
    doc: Folder of feature tables of one or more methods.
    inputBinding: {}
  method:
    type:
    - 'null'
    - type: array
      items: string
      inputBinding: {prefix: --method=, separate: false}
    label: Method name
    doc: 'Name of each method, in the order of the folders. Default: the folder''s name.'
    inputBinding: {}
  tableFormat:
    type:
    - 'null'
    - type: enum
      symbols: [csv, parquet, arrow]
    label: Table format
    doc: 'File format of the tables. Default: csv.'
    inputBinding: {prefix: --tableFormat=, separate: false}
  features:
    type:
    - 'null'
    - string
    - {type: array, items: string}
    label: Features
    doc: 'Columns to compare, by name or like glcm_*. Default: all but identifiers and positions.'
    inputBinding: {prefix: --features=, separate: false, itemSeparator: ','}
  imageColumn:
    type:
    - 'null'
    - string
    - {type: array, items: string}
    label: Image column
    doc: 'Columns that together name each row''s image. Default: the tool''s usual one, or else the file''s name.'
    inputBinding: {prefix: --imageColumn=, separate: false, itemSeparator: ','}
  missingImages:
    type:
    - 'null'
    - type: enum
      symbols: [stop, empty]
    label: Missing images
    doc: 'Where a method''s tables lack an image: stop, or take it that the method found nothing there. Default: stop.'
    inputBinding: {prefix: --missingImages=, separate: false}
  filePattern:
    type: string?
    label: File pattern
    doc: Use only files named like this, such as *.tif or img_{well:c+}_{field:d+}.tif. Variables pair files.
    inputBinding: {prefix: --filePattern=, separate: false}
  workers: {type: int, label: Workers, doc: Cores that a step asks for., default: 1}
  outDir:
    type: string
    doc: Name of the output folder.
    default: histogram
    inputBinding: {prefix: --outDir=, separate: false}
outputs:
  folder:
    type: Directory
    outputBinding: {glob: $(inputs.outDir)}
  files:
    type: File[]
    outputBinding: {glob: $(inputs.outDir)/*.*}

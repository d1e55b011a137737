# Made by `python -m tools.generate`. Do not edit.
cwlVersion: v1.2
class: CommandLineTool
label: Automatic thresholds
doc: Make binary masks of images with up to twelve automatic thresholds.
hints:
  DockerRequirement: {dockerPull: 'localhost/segassess/threshold:0.2.0'}
  ResourceRequirement: {coresMin: $(inputs.workers), ramMin: 2048}
baseCommand: [segassess, threshold]
arguments: [--workers=$(runtime.cores)]
inputs:
  intDir:
    type: Directory
    label: Images
    doc: Folder of intensity images.
    inputBinding: {prefix: --intDir=, separate: false}
  backgroundDir:
    type: Directory?
    label: Backgrounds
    doc: Folder of the same scenes on another backdrop. Their difference from the images is thresholded.
    inputBinding: {prefix: --backgroundDir=, separate: false}
  tableFormat:
    type:
    - 'null'
    - type: enum
      symbols: [csv, parquet, arrow]
    label: Table format
    doc: 'File format of the tables. Default: csv.'
    inputBinding: {prefix: --tableFormat=, separate: false}
  algorithm:
    type:
    - 'null'
    - string
    - {type: array, items: string}
    label: Algorithms
    doc: 'all, or some of huang, huang2, intermodes, mean, minimum, moments, otsu, percentile, renyi_entropy, sauvola, shanbhag,
      triangle, joined with commas. Default: all.'
    inputBinding: {prefix: --algorithm=, separate: false, itemSeparator: ','}
  foreground:
    type:
    - 'null'
    - type: enum
      symbols: [auto, bright, dark]
    label: Objects are
    doc: 'The side of the threshold that objects are on. auto: away from the border, or else the more varied. Default: auto.'
    inputBinding: {prefix: --foreground=, separate: false}
  sauvolaRadius:
    type: long?
    label: Sauvola radius
    doc: 'Sauvola looks this many pixels to each side. It should exceed the objects'' radius. Default: 50.'
    inputBinding: {prefix: --sauvolaRadius=, separate: false}
  sauvolaK:
    type: double?
    label: Sauvola k
    doc: 'Sauvola''s k. A higher one asks for more contrast. Default: 0.2.'
    inputBinding: {prefix: --sauvolaK=, separate: false}
  intPattern:
    type: string?
    label: Image pattern
    doc: File pattern for the intensity images alone.
    inputBinding: {prefix: --intPattern=, separate: false}
  axes:
    type: string?
    label: Axes
    doc: 'Axes of stacks that do not name theirs, such as TYX or CYX. Default: a volume, ZYX.'
    inputBinding: {prefix: --axes=, separate: false}
  channel:
    type:
    - 'null'
    - long
    - {type: array, items: long}
    label: Image channels
    doc: 'Channels of the intensity images, from 0, such as 1 or 0,2. Each gets features of its own. Default: all, with RGB
      as one grey.'
    inputBinding: {prefix: --channel=, separate: false, itemSeparator: ','}
  threshold:
    type: double?
    label: Probability threshold
    doc: 'Cut of the predictions that are probability maps, such as 0.5: values above it are foreground.'
    inputBinding: {prefix: --threshold=, separate: false}
  onError:
    type:
    - 'null'
    - type: enum
      symbols: [stop, empty, skip]
    label: On a bad file
    doc: 'empty: score a missing or unreadable prediction as an empty mask. skip: leave the image out for every method. Default:
      stop.'
    inputBinding: {prefix: --onError=, separate: false}
  shard:
    type: string?
    label: Shard
    doc: 'i/n: only every nth image by sorted name, starting with the ith (from 1).'
    inputBinding: {prefix: --shard=, separate: false}
  filePattern:
    type: string?
    label: File pattern
    doc: Use only files named like this, such as *.tif or img_{well:c+}_{field:d+}.tif. Variables pair files.
    inputBinding: {prefix: --filePattern=, separate: false}
  workers: {type: int, label: Workers, doc: Cores that a step asks for., default: 1}
  outDir:
    type: string
    doc: Name of the output folder.
    default: threshold
    inputBinding: {prefix: --outDir=, separate: false}
outputs:
  folder:
    type: Directory
    outputBinding: {glob: $(inputs.outDir)}
  files:
    type: File[]
    outputBinding: {glob: $(inputs.outDir)/*.*}
  masks:
    type: Directory[]
    outputBinding:
      glob: [$(inputs.outDir)/huang, $(inputs.outDir)/huang2, $(inputs.outDir)/intermodes, $(inputs.outDir)/mean, $(inputs.outDir)/minimum,
        $(inputs.outDir)/moments, $(inputs.outDir)/otsu, $(inputs.outDir)/percentile, $(inputs.outDir)/renyi_entropy, $(inputs.outDir)/sauvola,
        $(inputs.outDir)/shanbhag, $(inputs.outDir)/triangle]

# Made by `python -m tools.generate`. Do not edit.
cwlVersion: v1.2
class: CommandLineTool
label: Mask clean-up
doc: Fill holes, erode, dilate and remove objects by size or at the border. Labels are kept and never joined.
hints:
  DockerRequirement: {dockerPull: 'localhost/segassess/cleanup:0.2.0'}
  ResourceRequirement: {coresMin: $(inputs.workers), ramMin: 2048}
baseCommand: [segassess, cleanup]
arguments: [--workers=$(runtime.cores)]
inputs:
  segDir:
    type: Directory
    label: Masks to clean
    doc: Folder of label, binary or class masks.
    inputBinding: {prefix: --segDir=, separate: false}
  intDir:
    type: Directory?
    label: Images
    doc: 'Folder of the images that were segmented. Only their headers are read: outlines need their size.'
    inputBinding: {prefix: --intDir=, separate: false}
  tableFormat:
    type:
    - 'null'
    - type: enum
      symbols: [csv, parquet, arrow]
    label: Table format
    doc: 'File format of the tables. Default: csv.'
    inputBinding: {prefix: --tableFormat=, separate: false}
  fillHoles:
    type: boolean?
    label: Fill holes
    doc: Give each object the background that it encloses.
    inputBinding: {valueFrom: --fillHoles=$(self)}
  erode:
    type: long?
    label: Erode
    doc: 'Shrink objects by this many pixels. Default: 0.'
    inputBinding: {prefix: --erode=, separate: false}
  dilate:
    type: long?
    label: Dilate
    doc: 'Grow objects by this many pixels, after eroding. They never join. Default: 0.'
    inputBinding: {prefix: --dilate=, separate: false}
  removeBelow:
    type: long?
    label: Remove below
    doc: 'Remove objects of fewer pixels. Default: 0.'
    inputBinding: {prefix: --removeBelow=, separate: false}
  removeAbove:
    type: long?
    label: Remove above
    doc: Remove objects of more pixels.
    inputBinding: {prefix: --removeAbove=, separate: false}
  clearBorder:
    type: boolean?
    label: Clear border
    doc: Remove objects that touch the image's edge.
    inputBinding: {valueFrom: --clearBorder=$(self)}
  maskType:
    type: string?
    label: Mask type
    doc: 'auto: from the evidence. labels: each value is an object. binary: each connected non-zero piece is one. components:
      each connected piece of one value is one. For one folder alone: cellpose=binary,ground_truth=labels. Default: auto.'
    inputBinding: {prefix: --maskType=, separate: false}
  backgroundLabel:
    type: string?
    label: Background label
    doc: 'The value of the masks'' background, such as 255; for one folder alone, ilastik=2. Default: 0, or from the evidence.'
    inputBinding: {prefix: --backgroundLabel=, separate: false}
  classPattern:
    type: string?
    label: Class maps
    doc: 'Files beside the instance maps that give their objects'' types, such as *_class.png or classes/*. For one folder
      alone: ground_truth=*_type.png.'
    inputBinding: {prefix: --classPattern=, separate: false}
  inputClasses:
    type: long?
    label: Number of classes
    doc: 'Above 1, non-zero values are classes: at most this many. Default: 1.'
    inputBinding: {prefix: --inputClasses=, separate: false}
  classes:
    type:
    - 'null'
    - long
    - string
    - type: array
      items: [long, string]
    label: Classes
    doc: 'Values or types that are classes, such as 1,2,7. With names, unions and 0: liver=1,core=1+3,stroma=0.'
    inputBinding: {prefix: --classes=, separate: false, itemSeparator: ','}
  predPattern:
    type: string?
    label: Prediction pattern
    doc: File pattern for the predicted masks alone.
    inputBinding: {prefix: --predPattern=, separate: false}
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
  maskChannel:
    type: long?
    label: Mask channel
    doc: Channel of the masks, from 0.
    inputBinding: {prefix: --maskChannel=, separate: false}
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
    default: cleanup
    inputBinding: {prefix: --outDir=, separate: false}
outputs:
  folder:
    type: Directory
    outputBinding: {glob: $(inputs.outDir)}
  files:
    type: File[]
    outputBinding: {glob: $(inputs.outDir)/*.*}

# Made by `python -m tools.generate`. Do not edit.
cwlVersion: v1.2
class: CommandLineTool
label: Rank methods by answering questions
doc: 'Find the best method without ground truth: write a page of yes-or-no questions, and rank the methods by its answers.
  Or draw the windows to annotate.'
hints:
  DockerRequirement: {dockerPull: 'localhost/segassess/review:0.2.0'}
  ResourceRequirement: {coresMin: $(inputs.workers), ramMin: 2048}
baseCommand: [segassess, review]
arguments: [--workers=$(runtime.cores)]
inputs:
  predDir:
    type:
      type: array
      items: Directory
      inputBinding: {prefix: --predDir=, separate: false}
    label: Predictions
    doc: Folder of one method's masks.
    inputBinding: {}
  intDir:
    type: Directory
    label: Images
    doc: Folder of intensity images.
    inputBinding: {prefix: --intDir=, separate: false}
  answers:
    type: File?
    label: Answers
    doc: The answers.csv that review.html saved. They rank the methods; if that stays open, a next round follows. With ask
      regions, the windows so far, to draw further ones.
    inputBinding: {prefix: --answers=, separate: false}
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
  questions:
    type: long?
    label: Questions
    doc: 'Number of questions or windows in a round. Default: 200 questions, or about 30 windows with objects.'
    inputBinding: {prefix: --questions=, separate: false}
  ask:
    type:
    - 'null'
    - type: enum
      symbols: [auto, outlines, points, regions]
    label: Ask about
    doc: 'outlines ranks by object F1, points by the Dice of the foreground. auto: outlines where the masks hold separate
      objects. regions (only in `review`): windows to correct, which then serve as ground truth. Default: auto.'
    inputBinding: {prefix: --ask=, separate: false}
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
  channel:
    type:
    - 'null'
    - long
    - {type: array, items: long}
    label: Image channels
    doc: 'Channels of the intensity images, from 0, such as 1 or 0,2. Each gets features of its own. Default: all, with RGB
      as one grey.'
    inputBinding: {prefix: --channel=, separate: false, itemSeparator: ','}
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
  minArea:
    type: long?
    label: Smallest object
    doc: 'Objects of fewer pixels are not matched or measured. Default: 3.'
    inputBinding: {prefix: --minArea=, separate: false}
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
    default: review
    inputBinding: {prefix: --outDir=, separate: false}
outputs:
  folder:
    type: Directory
    outputBinding: {glob: $(inputs.outDir)}
  files:
    type: File[]
    outputBinding: {glob: $(inputs.outDir)/review*.*}
  report:
    type: File?
    outputBinding: {glob: $(inputs.outDir)/report.html}

# Made by `python -m tools.generate`. Do not edit.
cwlVersion: v1.2
class: CommandLineTool
label: Object metrics
doc: Match predicted objects to the ground truth's, and score what was found, missed, split and merged.
hints:
  DockerRequirement: {dockerPull: 'localhost/segassess/region:0.2.0'}
  ResourceRequirement: {coresMin: $(inputs.workers), ramMin: 2048}
baseCommand: [segassess, region]
arguments: [--workers=$(runtime.cores)]
inputs:
  gtDir:
    type:
    - Directory
    - {type: array, items: Directory}
    label: Ground truth
    doc: Folder of ground-truth masks.
    inputBinding: {prefix: --gtDir}
  predDir:
    type:
      type: array
      items: Directory
      inputBinding: {prefix: --predDir=, separate: false}
    label: Predictions
    doc: Folder of one method's masks.
    inputBinding: {}
  intDir:
    type: Directory?
    label: Images
    doc: 'Folder of the images that were segmented. Only their headers are read: outlines need their size.'
    inputBinding: {prefix: --intDir=, separate: false}
  ignoreDir:
    type: Directory?
    label: Ignored areas
    doc: Folder of masks whose non-zero pixels count nowhere.
    inputBinding: {prefix: --ignoreDir=, separate: false}
  regionDir:
    type: Directory?
    label: Annotated regions
    doc: Folder of masks or outlines that say where the ground truth is complete. Only those regions are scored.
    inputBinding: {prefix: --regionDir=, separate: false}
  annotator:
    type:
    - 'null'
    - type: array
      items: string
      inputBinding: {prefix: --annotator=, separate: false}
    label: Annotator name
    doc: 'With several gtDir, the name of each, in their order. Default: the folder''s name.'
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
  match:
    type:
    - 'null'
    - type: enum
      symbols: [centroid, iou]
    label: Matching rule
    doc: 'centroid: objects match if their centres are close (the paper''s rule). iou: objects match if they overlap enough.
      Default: centroid.'
    inputBinding: {prefix: --match=, separate: false}
  radiusFactor:
    type: double?
    label: Radius factor
    doc: 'Centres must be closer than this many halves of the true object''s narrowest width. Default: 1.0.'
    inputBinding: {prefix: --radiusFactor=, separate: false}
  iouScore:
    type: double?
    label: Least IoU
    doc: 'Least IoU of a match. Default: 0 with match centroid, 0.5 with match iou.'
    inputBinding: {prefix: --iouScore=, separate: false}
  maxDetections:
    type: long?
    label: Most detections
    doc: 'Average precision counts only this many of a class''s highest scores in each image. pycocotools takes 100. Default:
      all.'
    inputBinding: {prefix: --maxDetections=, separate: false}
  boundary:
    type: boolean?
    label: Boundary metrics
    doc: Also measure Hausdorff and surface distances, surface Dice and boundary IoU; with tolerance or classes, NSD too.
    inputBinding: {valueFrom: --boundary=$(self)}
  tolerance:
    type: ['null', double, string]
    label: Boundary tolerance
    doc: 'Tolerance of NSD and surface Dice, and width of boundary IoU''s band, in the unit of distances. By class: liver=5,2=1.5,
      with a plain number for the others. Default: two pixels.'
    inputBinding: {prefix: --tolerance=, separate: false}
  ignoreLabel:
    type: long?
    label: Ignored label
    doc: Ground-truth value of pixels that count nowhere.
    inputBinding: {prefix: --ignoreLabel=, separate: false}
  ignoreTypes:
    type: boolean?
    label: Ignore types
    doc: Score all objects as one class, even if the files give them types.
    inputBinding: {valueFrom: --ignoreTypes=$(self)}
  gtCoverage:
    type:
    - 'null'
    - type: enum
      symbols: [auto, complete, partial]
    label: Ground-truth coverage
    doc: 'partial: only some objects are annotated, so predictions that lie on none do not count. auto: partial for the Cell
      Tracking Challenge''s man_seg files. Default: auto.'
    inputBinding: {prefix: --gtCoverage=, separate: false}
  dropBorder:
    type: boolean?
    label: Drop border objects
    doc: Leave out objects that the image's edge cuts.
    inputBinding: {valueFrom: --dropBorder=$(self)}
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
  gtPattern:
    type: string?
    label: Ground-truth pattern
    doc: File pattern for the ground truth alone.
    inputBinding: {prefix: --gtPattern=, separate: false}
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
  minArea:
    type: long?
    label: Smallest object
    doc: 'Objects of fewer pixels are not matched or measured. Default: 3.'
    inputBinding: {prefix: --minArea=, separate: false}
  spacing:
    type:
    - 'null'
    - double
    - {type: array, items: double}
    label: Pixel size
    doc: 'Pixel size as y,x or z,y,x, or one number for all. Default: the file''s.'
    inputBinding: {prefix: --spacing=, separate: false, itemSeparator: ','}
  distanceUnit:
    type:
    - 'null'
    - type: enum
      symbols: [nm, um, mm, cm, m]
    label: Unit of distances
    doc: 'Unit of distances, of tolerance and of spacing. Default: the files'' own.'
    inputBinding: {prefix: --distanceUnit=, separate: false}
  outDir:
    type: string
    doc: Name of the output folder.
    default: region
    inputBinding: {prefix: --outDir=, separate: false}
outputs:
  folder:
    type: Directory
    outputBinding: {glob: $(inputs.outDir)}
  files:
    type: File[]
    outputBinding: {glob: $(inputs.outDir)/*.*}

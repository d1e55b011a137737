# Made by `python -m tools.generate`. Do not edit.
cwlVersion: v1.2
class: CommandLineTool
label: Object features
doc: Measure the shape, intensity and texture of every object in a folder of masks.
hints:
  DockerRequirement: {dockerPull: 'localhost/segassess/features:0.2.0'}
  ResourceRequirement: {coresMin: $(inputs.workers), ramMin: 2048}
baseCommand: [segassess, features]
arguments: [--workers=$(runtime.cores)]
inputs:
  segDir:
    type: Directory
    label: Masks
    doc: Folder of the masks to measure.
    inputBinding: {prefix: --segDir=, separate: false}
  intDir:
    type: Directory?
    label: Images
    doc: Folder of intensity images. Without it, only shape is measured.
    inputBinding: {prefix: --intDir=, separate: false}
  gtDir:
    type:
    - 'null'
    - Directory
    - {type: array, items: Directory}
    label: Ground truth
    doc: Folder of ground-truth masks. They settle the images, classes and ignored pixels, and are measured only under the
      method ground_truth.
    inputBinding: {prefix: --gtDir}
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
  method:
    type: string?
    label: Method name
    doc: 'Name of the method; ground_truth reads the masks as ground truth. Default: the folder''s name.'
    inputBinding: {prefix: --method=, separate: false}
  annotator:
    type:
    - 'null'
    - type: array
      items: string
      inputBinding: {prefix: --annotator=, separate: false}
    label: Annotator name
    doc: 'With several gtDir, the name of each, in their order. Default: the folder''s name.'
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
    doc: 'core, all, or families and features by name, such as core,glcm,feret_max. Default: core.'
    inputBinding: {prefix: --features=, separate: false, itemSeparator: ','}
  physicalUnits:
    type: boolean?
    label: Physical units
    doc: Measure features by the files' pixel size, in their unit. Without this or spacing they are in pixels.
    inputBinding: {valueFrom: --physicalUnits=$(self)}
  greyLevels:
    type: long?
    label: Grey levels
    doc: 'Texture divides each object''s range into this many levels. Default: 32.'
    inputBinding: {prefix: --greyLevels=, separate: false}
  neighbourDistance:
    type: double?
    label: Neighbour distance
    doc: 'Objects at most this many pixels apart are neighbours. Default: 5.0.'
    inputBinding: {prefix: --neighbourDistance=, separate: false}
  gaborWavelength:
    type: double?
    label: Gabor wavelength
    doc: 'Period of the Gabor filters, in pixels. Default: 4.0.'
    inputBinding: {prefix: --gaborWavelength=, separate: false}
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
    default: features
    inputBinding: {prefix: --outDir=, separate: false}
outputs:
  folder:
    type: Directory
    outputBinding: {glob: $(inputs.outDir)}
  files:
    type: File[]
    outputBinding: {glob: $(inputs.outDir)/*.*}

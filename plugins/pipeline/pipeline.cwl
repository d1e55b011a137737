# Made by `python -m tools.generate`. Do not edit.
cwlVersion: v1.2
class: CommandLineTool
label: The whole assessment, ending in a report
doc: Say which method is best, how sure that is, and where each one fails. Without ground truth, make a provisional pick among
  the masks (or twelve thresholds of the images), and write the questions that settle it.
hints:
  DockerRequirement: {dockerPull: 'localhost/segassess/pipeline:0.2.0'}
  ResourceRequirement: {coresMin: $(inputs.workers), ramMin: 4096}
baseCommand: [segassess, run]
arguments: [--workers=$(runtime.cores)]
inputs:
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
  metadata:
    type: File?
    label: Metadata
    doc: Table with a row for each image, or for each value of a file-pattern variable.
    inputBinding: {prefix: --metadata=, separate: false}
  answers:
    type: File?
    label: Answers
    doc: The answers.csv that review.html saved. They rank the methods; if that stays open, a next round follows. With ask
      regions, the windows so far, to draw further ones.
    inputBinding: {prefix: --answers=, separate: false}
  gtDir:
    type:
    - 'null'
    - Directory
    - {type: array, items: Directory}
    label: Ground truth
    doc: Folder of ground-truth masks. Without it, masks are ranked by your answers to questions.
    inputBinding: {prefix: --gtDir}
  predDir:
    type:
    - 'null'
    - type: array
      items: Directory
      inputBinding: {prefix: --predDir=, separate: false}
    label: Predictions
    doc: 'Folder of one method''s masks. Default: twelve thresholds of the images.'
    inputBinding: {}
  intDir:
    type: Directory?
    label: Images
    doc: Folder of intensity images. With ground truth it is optional, and adds intensity features.
    inputBinding: {prefix: --intDir=, separate: false}
  backgroundDir:
    type: Directory?
    label: Backgrounds
    doc: Folder of the same scenes on another backdrop. Their difference from the images is thresholded.
    inputBinding: {prefix: --backgroundDir=, separate: false}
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
  importance:
    type:
    - 'null'
    - type: enum
      symbols: [pca, catboost]
    label: Importance
    doc: 'pca: how much of the variation a metric carries. catboost: how well it tells the methods apart. Default: pca.'
    inputBinding: {prefix: --importance=, separate: false}
  show:
    type:
    - 'null'
    - string
    - {type: array, items: string}
    label: Images to show
    doc: 'Draw these images in the report: a name, or a pattern such as ''plate1*''. Default: the worst, or without ground
      truth three, from the most disputed to the least.'
    inputBinding: {prefix: --show=, separate: false, itemSeparator: ','}
  saveErrors:
    type: boolean?
    label: Save errors
    doc: Also write every match, miss and false alarm below errors/, as GeoJSON for QuPath and napari and as an image for
      Fiji.
    inputBinding: {valueFrom: --saveErrors=$(self)}
  saveFigures:
    type: boolean?
    label: Save figures
    doc: Also write figures and tables for a paper, as figure-NAME.svg and .png, and table-NAME.csv and .tex.
    inputBinding: {valueFrom: --saveFigures=$(self)}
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
  parseg:
    type: boolean?
    label: PARSEG beside the ground truth
    doc: With ground truth, also rank and pick the masks without it, and check both against the primary metric.
    inputBinding: {valueFrom: --parseg=$(self)}
  metric:
    type:
    - 'null'
    - type: enum
      symbols: [balanced_accuracy, sensitivity, specificity, f1, accuracy]
    label: PARSEG score
    doc: 'How the classifier is scored on held-out pixels. The paper''s sensitivity favours large masks. Default: balanced_accuracy.'
    inputBinding: {prefix: --parsegMetric=, separate: false}
  classifier:
    type:
    - 'null'
    - type: enum
      symbols: [cart, random_forest, logistic, naive_bayes]
    label: Classifier
    doc: 'What predicts a mask from the colours. cart is the paper''s tree, and by far the fastest. Default: cart.'
    inputBinding: {prefix: --classifier=, separate: false}
  allPixels:
    type: boolean?
    label: All pixels
    doc: Rank on every pixel, and report how well the sampled ranking agrees.
    inputBinding: {valueFrom: --allPixels=$(self)}
  subsets:
    type: long?
    label: Subsets
    doc: 'Parts that an image''s pixels are dealt into. Default: one per 320,000.'
    inputBinding: {prefix: --subsets=, separate: false}
  repeats:
    type: long?
    label: Repeats
    doc: 'Splits into training and held-out pixels for each score. Default: 100.'
    inputBinding: {prefix: --repeats=, separate: false}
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
  method:
    type:
    - 'null'
    - type: array
      items: string
      inputBinding: {prefix: --method=, separate: false}
    label: Method name
    doc: 'Name of each method, in the order of the folders. Default: the folder''s name.'
    inputBinding: {}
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
  outDir:
    type: string
    doc: Name of the output folder.
    default: pipeline
    inputBinding: {prefix: --outDir=, separate: false}
outputs:
  folder:
    type: Directory
    outputBinding: {glob: $(inputs.outDir)}
  files:
    type: File[]
    outputBinding: {glob: $(inputs.outDir)/*.*}
